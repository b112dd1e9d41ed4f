/* Eight threads on one database, with a connection each and with one for all. */

#include "check.h"

#include <pthread.h>

enum { THREADS = 8, ROUNDS = 300 };

struct worker {
    pthread_t thread;
    ruddle_connection *db;
    char name[2];
};

static struct worker workers[THREADS];
static bool is_shared;

static void start(ruddle_connection *db, void *(*work)(void *)) {
    for (int i = 0; i < THREADS; i++) {
        workers[i] = (struct worker){.db = db, .name = {(char)('a' + i)}};
        if (!is_shared) CHECK(ruddle_connect(db, &workers[i].db) == RUDDLE_OK);
        CHECK(pthread_create(&workers[i].thread, NULL, work, &workers[i]) == 0);
    }
}

static void join(void) {
    for (int i = 0; i < THREADS; i++) {
        CHECK(pthread_join(workers[i].thread, NULL) == 0);
        if (!is_shared) CHECK(ruddle_close(workers[i].db) == RUDDLE_OK);
    }
}

static void *count(void *argument) {
    const struct worker *me = argument;
    ruddle_connection *db = me->db;
    CHECK(strcmp(ruddle_last_error(), "") == 0);
    for (int round = 0; round < ROUNDS; round++) {
        int stored;
        size_t length;
        CALL("INCR", "total");
        CHECK(ruddle_set(db, me->name, 1, (char *)&round, sizeof round, HOUR_MS) == RUDDLE_OK);
        CHECK(ruddle_get(db, me->name, 1, (char *)&stored, sizeof stored, &length) == RUDDLE_OK);
        CHECK(stored == round);
    }
    CHECK(ruddle_advance(NULL, 0) == RUDDLE_INVALID_ARGUMENT);
    free_latest();
    return NULL;
}

static void no_update_is_lost_and_errors_stay_with_their_thread(ruddle_connection *db) {
    start(db, count);
    join();
    CHECK(INTEGER("INCRBY", "total", "0") == THREADS * ROUNDS);
    CHECK(strcmp(ruddle_last_error(), "") == 0);
}

static void *relay(void *argument) {
    const struct worker *me = argument;
    ruddle_connection *db = me->db;
    const char next[] = {(char)(me->name[0] + 1), 0};
    for (int round = 0; round < ROUNDS / 10; round++) {
        CHECK(strcmp(TEXT("BLMOVE", me->name, next, "LEFT", "RIGHT", "0"), "x") == 0);
    }
    free_latest();
    return NULL;
}

static void a_blocked_thread_holds_up_no_other(ruddle_connection *db) {
    start(db, relay);
    WAIT_UNTIL(strstr(TEXT("INFO", "clients"), "blocked_clients:8\r"));
    for (int round = 0; round < ROUNDS / 10; round++) {
        CALL("RPUSH", "a", "x");
        CHECK(ruddle_reply_count(CALL("BLPOP", "i", "0")) == 2);
    }
    join();
}

static void *hear(void *argument) {
    ruddle_connection *db = ((struct worker *)argument)->db;
    ruddle_reply *message;
    CALL("SUBSCRIBE", "news");
    CALL("INCR", "subscribed");
    CHECK(ruddle_next_message(db, -1, &message) == RUDDLE_OK);
    CHECK(is_text(ruddle_reply_element(message, 2), RUDDLE_TYPE_STRING, "hi"));
    ruddle_reply_free(message);
    free_latest();
    return NULL;
}

static void each_waiting_thread_gets_a_message(ruddle_connection *db) {
    start(db, hear);
    WAIT_UNTIL(INTEGER("INCRBY", "subscribed", "0") == THREADS);
    for (int heard = 0; heard < THREADS;) heard += (int)INTEGER("PUBLISH", "news", "hi");
    join();
}

static void *wait_for_ever(void *argument) {
    const struct worker *me = argument;
    const char *pop[] = {"BLPOP", "nothing", "0"};
    ruddle_reply *reply;
    CHECK((me->name[0] % 2 ? ruddle_call(me->db, 3, pop, NULL, &reply)
                           : ruddle_next_message(me->db, -1, &reply)) == RUDDLE_CLOSED);
    return NULL;
}

static void client_kill_ends_every_wait(ruddle_connection *db) {
    ruddle_connection *killer;
    CHECK(ruddle_connect(db, &killer) == RUDDLE_OK);
    start(db, wait_for_ever);
    WAIT_UNTIL(strstr(TEXT("INFO", "clients"), "blocked_clients:4\r"));
    CHECK(ruddle_reply_integer(CALL_ON(killer, "CLIENT", "KILL", "USER", "default")) > 0);
    join();
    CHECK(ruddle_close(killer) == RUDDLE_OK);
}

int main(void) {
    for (int i = 0; i < 2; i++) {
        is_shared = i;
        in_a_new_database(no_update_is_lost_and_errors_stay_with_their_thread);
        in_a_new_database(a_blocked_thread_holds_up_no_other);
        in_a_new_database(each_waiting_thread_gets_a_message);
        in_a_new_database(client_kill_ends_every_wait);
    }
    return 0;
}
