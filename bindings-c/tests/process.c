/* Folders, forks and signals. It writes to the current folder. */

#include "check.h"

#include <glob.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

static ruddle_connection *open_folder(const char *path) {
    ruddle_connection *db;
    CHECK(ruddle_open(path, NULL, &db) == RUDDLE_OK);
    return db;
}

static void write_to_log(const char *pattern, const char *mode, const char *text) {
    glob_t found;
    CHECK(glob(pattern, 0, NULL, &found) == 0);
    FILE *log = fopen(found.gl_pathv[found.gl_pathc - 1], mode);
    CHECK(log && fputs(text, log) >= 0 && fclose(log) == 0);
    globfree(&found);
}

static void a_folder_is_held_until_its_last_connection_closes(void) {
    const char *alone[] = {"exclusive", "yes", NULL}, *to_read[] = {"read-only", "yes", NULL};
    ruddle_connection *first = open_folder("kept/data"), *db, *refused, *reader;
    CHECK(ruddle_connect(first, &db) == RUDDLE_OK && ruddle_close(first) == RUDDLE_OK);
    CHECK(INTEGER("INCR", "visits") == 1);
    CHECK(ruddle_open("kept/data", alone, &refused) == RUDDLE_LOCKED && refused == NULL);
    CHECK(strstr(ruddle_last_error(), "kept/data"));
    CHECK(ruddle_open("kept/data", to_read, &reader) == RUDDLE_OK);
    CHECK(ruddle_set(reader, "k", 1, "v", 1, 0) == RUDDLE_COMMAND_ERROR);
    CHECK(ruddle_close(reader) == RUDDLE_OK);
    CHECK(ruddle_close(db) == RUDDLE_OK);

    db = open_folder("kept/data");
    CHECK(INTEGER("INCR", "visits") == 2 && ruddle_close(db) == RUDDLE_OK);
}

static void count_line(void *lines, const char *line) {
    *(int *)lines += strstr(line, ".aof") != NULL;
}

static void a_log_cut_short_warns_and_a_damaged_one_fails(void) {
    const char *logs = "hurt/appendonlydir/*.incr.aof";
    int lines = 0;
    ruddle_connection *db = open_folder("hurt");
    CHECK(INTEGER("INCR", "visits") == 1 && ruddle_close(db) == RUDDLE_OK);

    write_to_log(logs, "a", "*2\r\n$4\r\nIN");
    ruddle_set_log_handler(count_line, &lines);
    db = open_folder("hurt");
    ruddle_set_log_handler(NULL, NULL);
    CHECK(lines == 1 && INTEGER("INCR", "visits") == 2 && ruddle_close(db) == RUDDLE_OK);

    write_to_log(logs, "r+", "garbage");
    CHECK(ruddle_open("hurt", NULL, &db) == RUDDLE_DAMAGED && db == NULL);
    CHECK(strstr(ruddle_last_error(), ".incr.aof"));
    CHECK(ruddle_open("hurt/appendonlydir/appendonly.aof.manifest/x", NULL, &db) ==
          RUDDLE_SYSTEM_ERROR);
}

static void a_fork_shares_the_folder(void) {
    ruddle_connection *db = open_folder("forked");
    int status;
    if (fork() == 0) {
        CHECK(INTEGER("INCR", "k") == 1 && ruddle_close(db) == RUDDLE_OK);
        _exit(0);
    }
    CHECK(wait(&status) > 0 && status == 0);
    CHECK(INTEGER("INCR", "k") == 2 && ruddle_close(db) == RUDDLE_OK);
}

/* A pop that was lost with its holder would be RUDDLE_INTERRUPTED. */
static void a_holder_that_exits_without_closing_hands_over(void) {
    ruddle_connection *db;
    ruddle_reply *reply;
    const char *pop[] = {"BLPOP", "jobs", "2"};
    int status, ready[2];
    char byte;
    CHECK(pipe(ready) == 0);
    if (fork() == 0) {
        db = open_folder("left");
        CHECK(INTEGER("INCR", "k") == 1 && write(ready[1], "", 1) == 1);
        WAIT_UNTIL(strstr(TEXT("INFO", "commandstats"), "cmdstat_incr:calls=2") &&
                   strstr(TEXT("INFO", "clients"), "blocked_clients:1"));
        exit(0);
    }
    CHECK(read(ready[0], &byte, 1) == 1);
    db = open_folder("left");
    CHECK(INTEGER("INCR", "k") == 2);
    CHECK(ruddle_call(db, 3, pop, NULL, &reply) == RUDDLE_OK);
    ruddle_reply_free(reply);
    CHECK(wait(&status) > 0 && WIFEXITED(status));
    CHECK(INTEGER("INCR", "k") == 3 && ruddle_close(db) == RUDDLE_OK);
}

/* SIGPIPE would end this program. */
static void a_client_that_has_gone_raises_no_signal(ruddle_connection *db) {
    int fd;
    CHECK(ruddle_connect_fd(db, &fd) == RUDDLE_OK && write(fd, "SUBSCRIBE news\r\n", 16) == 16);
    WAIT_UNTIL(INTEGER("PUBLISH", "news", "hi") == 1);
    CHECK(close(fd) == 0);
    WAIT_UNTIL(INTEGER("PUBLISH", "news", "hi") == 0);
}

static void no_command_prints_or_exits(ruddle_connection *db) {
    CHECK(strcmp(TEXT("SHUTDOWN"), "ERR an embedded database is closed by its program") == 0);
    CHECK(INTEGER("EVAL", "redis.log(redis.LOG_WARNING, 'hello') return 1", "0") == 1);
}

/* In a child, since a panic is described on standard error. */
static void a_panic_is_a_status_and_spares_other_databases(void) {
    int status;
    if (fork() == 0) {
        const char *options[] = {"enable-debug-command", "yes", NULL}, *argv[] = {"DEBUG", "PANIC"};
        ruddle_connection *broken, *db;
        ruddle_reply *reply;
        CHECK(freopen("panic.txt", "w", stderr));
        CHECK(ruddle_open(NULL, options, &broken) == RUDDLE_OK);
        CHECK(ruddle_open(NULL, NULL, &db) == RUDDLE_OK);
        CHECK(ruddle_call(broken, 2, argv, NULL, &reply) == RUDDLE_PANICKED);
        CHECK(ruddle_set(broken, "k", 1, "v", 1, 0) == RUDDLE_PANICKED);
        CHECK(INTEGER("INCR", "k") == 1);
        _exit(0);
    }
    CHECK(wait(&status) > 0 && status == 0);
}

int main(void) {
    enum { SIGNALS = 32 };
    struct sigaction before[SIGNALS], after;
    signal(SIGPIPE, SIG_DFL);
    for (int i = 1; i < SIGNALS; i++) CHECK(sigaction(i, NULL, &before[i]) == 0);

    a_folder_is_held_until_its_last_connection_closes();
    a_log_cut_short_warns_and_a_damaged_one_fails();
    a_fork_shares_the_folder();
    a_holder_that_exits_without_closing_hands_over();
    a_panic_is_a_status_and_spares_other_databases();
    in_a_new_database(a_client_that_has_gone_raises_no_signal);
    in_a_new_database(no_command_prints_or_exits);

    for (int i = 1; i < SIGNALS; i++) {
        CHECK(sigaction(i, NULL, &after) == 0 && after.sa_handler == before[i].sa_handler);
        CHECK(after.sa_handler == SIG_DFL || after.sa_handler == SIG_IGN);
    }
    return 0;
}
