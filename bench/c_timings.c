/*
 * Times gets and sets from C, for c.py. Takes the number of rounds and the unix socket of a Redis
 * server. Prints the best nanoseconds per call of each way, with the loop included.
 */

#define _POSIX_C_SOURCE 200809L

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <time.h>

#include <hiredis/hiredis.h>
#include <ruddle.h>
#include <sqlite3.h>

enum { KEYS = 10000, KEY_SIZE = 16, VALUE_SIZE = 32, TURNS_PER_ROUND = 10 };

static const char VALUE[] = "vvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvv";
static char keys[KEYS][KEY_SIZE + 1];

static ruddle_connection *db;
static sqlite3_stmt *select_row, *replace_row;
static redisContext *to_redis, *to_ruddle;

static void require(bool is_so, const char *what) {
    if (!is_so) {
        fprintf(stderr, "%s failed\n", what);
        exit(1);
    }
}

static bool is_value(const void *bytes, size_t length) {
    return length == VALUE_SIZE && memcmp(bytes, VALUE, VALUE_SIZE) == 0;
}

static bool direct_set(const char *key) {
    return ruddle_set(db, key, KEY_SIZE, VALUE, VALUE_SIZE, 0) == RUDDLE_OK;
}

static bool direct_get(const char *key) {
    char found[VALUE_SIZE];
    size_t length;
    return ruddle_get(db, key, KEY_SIZE, found, sizeof found, &length) == RUDDLE_OK &&
           is_value(found, length);
}

static bool call_get(const char *key) {
    ruddle_reply *reply;
    size_t length;
    ruddle_call(db, 2, (const char *[]){"GET", key}, (size_t[]){3, KEY_SIZE}, &reply);
    const char *found = ruddle_reply_string(reply, &length);
    bool is_right = is_value(found, length);
    ruddle_reply_free(reply);
    return is_right;
}

static bool sqlite_set(const char *key) {
    sqlite3_bind_text(replace_row, 1, key, KEY_SIZE, SQLITE_STATIC);
    sqlite3_bind_blob(replace_row, 2, VALUE, VALUE_SIZE, SQLITE_STATIC);
    return sqlite3_step(replace_row) == SQLITE_DONE && sqlite3_reset(replace_row) == SQLITE_OK;
}

static bool sqlite_get(const char *key) {
    sqlite3_bind_text(select_row, 1, key, KEY_SIZE, SQLITE_STATIC);
    if (sqlite3_step(select_row) != SQLITE_ROW) return false;
    const void *found = sqlite3_column_blob(select_row, 0);
    return is_value(found, (size_t)sqlite3_column_bytes(select_row, 0)) &&
           sqlite3_reset(select_row) == SQLITE_OK;
}

static bool ask(redisContext *redis, int argc, const char **argv) {
    redisReply *reply = redisCommandArgv(redis, argc, argv, (size_t[]){3, KEY_SIZE, VALUE_SIZE});
    bool is_right = reply && (argc == 2 ? is_value(reply->str, reply->len)
                                        : reply->type == REDIS_REPLY_STATUS);
    freeReplyObject(reply);
    return is_right;
}

static bool redis_set(const char *key) {
    return ask(to_redis, 3, (const char *[]){"SET", key, VALUE});
}

static bool redis_get(const char *key) { return ask(to_redis, 2, (const char *[]){"GET", key}); }
static bool fd_get(const char *key) { return ask(to_ruddle, 2, (const char *[]){"GET", key}); }

static struct way {
    const char *name;
    bool (*run)(const char *key);
    int calls;
    double best;
} ways[] = {
    {"direct_get", direct_get, KEYS, 0}, {"direct_set", direct_set, KEYS, 0},
    {"call_get", call_get, KEYS, 0},     {"fd_get", fd_get, 500, 0},
    {"sqlite_get", sqlite_get, KEYS, 0}, {"sqlite_set", sqlite_set, KEYS, 0},
    {"redis_get", redis_get, 500, 0},    {"redis_set", redis_set, 500, 0},
};

static double nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static void open_all(const char *socket) {
    int fd;
    require(ruddle_open(NULL, NULL, &db) == RUDDLE_OK, "ruddle_open");
    require(ruddle_connect_fd(db, &fd) == RUDDLE_OK, "ruddle_connect_fd");
    to_ruddle = redisConnectFd(fd);
    to_redis = redisConnectUnix(socket);
    require(to_ruddle && to_redis && !to_redis->err, "connecting");

    sqlite3 *sqlite;
    const char *create = "CREATE TABLE store (key TEXT PRIMARY KEY, value BLOB) WITHOUT ROWID";
    const char *select = "SELECT value FROM store WHERE key = ?";
    const char *replace = "REPLACE INTO store VALUES (?, ?)";
    require(sqlite3_open(":memory:", &sqlite) == SQLITE_OK &&
                sqlite3_exec(sqlite, create, NULL, NULL, NULL) == SQLITE_OK &&
                sqlite3_prepare_v2(sqlite, select, -1, &select_row, NULL) == SQLITE_OK &&
                sqlite3_prepare_v2(sqlite, replace, -1, &replace_row, NULL) == SQLITE_OK,
            "preparing SQLite");
}

int main(int argc, char **argv) {
    require(argc == 3, "reading the arguments");
    open_all(argv[2]);
    for (int i = 0; i < KEYS; i++) {
        snprintf(keys[i], sizeof keys[i], "key:%012d", i);
        require(direct_set(keys[i]) && sqlite_set(keys[i]) && redis_set(keys[i]), "filling");
    }
    static const char *drawn[KEYS];
    for (int i = 0; i < KEYS; i++) drawn[i] = keys[rand() % KEYS];

    /* Many short turns, so that each way gets some that nothing disturbs. */
    struct way *end = ways + sizeof ways / sizeof *ways;
    for (int turn = 0; turn < TURNS_PER_ROUND * atoi(argv[1]); turn++) {
        for (struct way *way = ways; way < end; way++) {
            double started = nanoseconds();
            for (int i = 0; i < way->calls; i++) require(way->run(drawn[i]), way->name);
            double each = (nanoseconds() - started) / way->calls;
            if (turn == 0 || each < way->best) way->best = each;
        }
    }
    for (struct way *way = ways; way < end; way++) printf("%s %.1f\n", way->name, way->best);
    return 0;
}
