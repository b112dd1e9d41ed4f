/* Uses libruddle as a C program does. */

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "ruddle.h"

#define CHECK(condition)                                                    \
    do {                                                                    \
        if (!(condition)) {                                                 \
            fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, #condition); \
            exit(1);                                                        \
        }                                                                   \
    } while (0)

#define CHECK_FAILURE(call, status, message) \
    CHECK((call) == (status) && strcmp(ruddle_last_error(), message) == 0)

#define CALL(...) call(db, (const char *[]){__VA_ARGS__, NULL})

enum { THREADS = 8, INCREMENTS = 500 };

static ruddle_reply *latest;

/* The reply is valid until the next call. */
static const ruddle_reply *call(ruddle_connection *db, const char **words) {
    size_t count = 0;
    while (words[count]) count++;
    ruddle_reply_free(latest);
    CHECK(ruddle_call(db, count, words, NULL, &latest) == RUDDLE_OK);
    return latest;
}

static bool is_text(const ruddle_reply *reply, ruddle_type type, const char *text) {
    return ruddle_reply_type(reply) == type && strcmp(ruddle_reply_string(reply, NULL), text) == 0;
}

static void scalars_keep_their_types(ruddle_connection *db) {
    CHECK(ruddle_reply_type(CALL("GET", "k")) == RUDDLE_TYPE_NULL);
    CHECK(is_text(CALL("SET", "k", "v"), RUDDLE_TYPE_STATUS, "OK"));
    CHECK(is_text(CALL("GET", "k"), RUDDLE_TYPE_STRING, "v"));
    CHECK(is_text(CALL("INCR", "k"), RUDDLE_TYPE_ERROR,
                  "ERR value is not an integer or out of range"));
    CHECK(ruddle_reply_integer(CALL("INCRBY", "n", "9223372036854775807")) == INT64_MAX);
    CHECK(ruddle_reply_double(CALL("ZINCRBY", "board", "1.5", "ann")) == 1.5);
    CHECK(ruddle_reply_type(CALL("INFO", "server")) == RUDDLE_TYPE_VERBATIM);
    CHECK(strncmp(ruddle_reply_string(latest, NULL), "# Server", 8) == 0);
}

static void collections_have_parts(ruddle_connection *db) {
    CALL("RPUSH", "list", "a", "b");
    const ruddle_reply *list = CALL("LRANGE", "list", "0", "-1");
    CHECK(ruddle_reply_type(list) == RUDDLE_TYPE_ARRAY && ruddle_reply_count(list) == 2);
    CHECK(is_text(ruddle_reply_element(list, 1), RUDDLE_TYPE_STRING, "b"));
    CHECK(ruddle_reply_element(list, 2) == NULL && ruddle_reply_key(list, 0) == NULL);

    CALL("SADD", "set", "a");
    const ruddle_reply *set = CALL("SMEMBERS", "set");
    CHECK(ruddle_reply_type(set) == RUDDLE_TYPE_SET && ruddle_reply_count(set) == 1);

    CALL("HSET", "hash", "field", "value");
    const ruddle_reply *map = CALL("HGETALL", "hash");
    CHECK(ruddle_reply_type(map) == RUDDLE_TYPE_MAP && ruddle_reply_count(map) == 1);
    CHECK(is_text(ruddle_reply_key(map, 0), RUDDLE_TYPE_STRING, "field"));
    CHECK(is_text(ruddle_reply_element(map, 0), RUDDLE_TYPE_STRING, "value"));
    CHECK(ruddle_reply_key(map, 1) == NULL && ruddle_reply_element(map, 1) == NULL);
}

static void words_may_hold_any_bytes(ruddle_connection *db) {
    ruddle_reply *reply;
    size_t length;
    CHECK(ruddle_call(db, 3, (const char *[]){"SET", NULL, "a\0\xff"}, (size_t[]){3, 0, 3},
                      &reply) == RUDDLE_OK);
    ruddle_reply_free(reply);
    const char *bytes = ruddle_reply_string(CALL("GET", ""), &length);
    CHECK(length == 3 && memcmp(bytes, "a\0\xff", 4) == 0);
}

static void the_wrong_accessor_is_harmless(ruddle_connection *db) {
    const ruddle_reply *replies[] = {CALL("PING"), NULL};
    for (int i = 0; i < 2; i++) {
        CHECK(ruddle_reply_integer(replies[i]) == 0 && ruddle_reply_double(replies[i]) == 0);
        CHECK(!ruddle_reply_boolean(replies[i]) && ruddle_reply_count(replies[i]) == 0);
        CHECK(!ruddle_reply_element(replies[i], 0) && !ruddle_reply_key(replies[i], 0));
    }
    size_t length = 1;
    CHECK(ruddle_reply_string(CALL("DBSIZE"), &length) == NULL && length == 0);
    CHECK(ruddle_reply_type(NULL) == RUDDLE_TYPE_NULL);
}

static void a_blocking_command_times_out(ruddle_connection *db) {
    CHECK(ruddle_reply_type(CALL("BLPOP", "jobs", "0.01")) == RUDDLE_TYPE_NULL);
}

static void a_bad_call_gives_a_code_and_a_message(ruddle_connection *db) {
    const char *words[] = {"GET", NULL};
    const ruddle_status invalid = RUDDLE_INVALID_ARGUMENT;
    ruddle_reply *reply = latest;
    CHECK_FAILURE(ruddle_call(NULL, 1, words, NULL, &reply), invalid, "connection is NULL");
    CHECK(reply == NULL);
    CHECK_FAILURE(ruddle_call(db, 1, NULL, NULL, &reply), invalid, "argv is NULL");
    CHECK_FAILURE(ruddle_call(db, 2, words, NULL, &reply), invalid, "argv[1] is NULL");
    CHECK_FAILURE(ruddle_call(db, 1, words, NULL, NULL), invalid, "reply is NULL");
    CHECK_FAILURE(ruddle_call(db, 0, words, NULL, &reply), invalid,
                  "argc is 0, but a command needs a name");
    CALL("QUIT");
    CHECK_FAILURE(ruddle_call(db, 1, words, NULL, &reply), RUDDLE_CLOSED,
                  "the connection is closed");
}

static void *increment(void *db) {
    CHECK(strcmp(ruddle_last_error(), "") == 0);
    for (int i = 0; i < INCREMENTS; i++) {
        ruddle_reply *reply;
        CHECK(ruddle_call(db, 2, (const char *[]){"INCR", "n"}, NULL, &reply) == RUDDLE_OK);
        ruddle_reply_free(reply);
    }
    return NULL;
}

static void threads_share_a_connection(ruddle_connection *db) {
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++) CHECK(pthread_create(&threads[i], NULL, increment, db) == 0);
    for (int i = 0; i < THREADS; i++) CHECK(pthread_join(threads[i], NULL) == 0);
    CHECK(ruddle_reply_integer(CALL("INCRBY", "n", "0")) == THREADS * INCREMENTS);
}

static void open_applies_settings(void) {
    ruddle_connection *db;
    CHECK(ruddle_open(NULL, (const char *[]){"databases", "2", NULL}, &db) == RUDDLE_OK);
    const ruddle_reply *reply = CALL("SELECT", "2");
    CHECK(ruddle_close(db) == RUDDLE_OK);
    CHECK(is_text(reply, RUDDLE_TYPE_ERROR, "ERR DB index is out of range"));
}

static void a_bad_open_gives_a_code_and_a_message(void) {
    ruddle_connection *db;
    CHECK_FAILURE(ruddle_open(NULL, NULL, NULL), RUDDLE_INVALID_ARGUMENT, "connection is NULL");
    CHECK_FAILURE(ruddle_open("data", NULL, &db), RUDDLE_UNSUPPORTED,
                  "saving to a folder is not supported: pass a NULL path");
    CHECK_FAILURE(ruddle_open(NULL, (const char *[]){"colour", "red", NULL}, &db),
                  RUDDLE_INVALID_ARGUMENT, "setting 'colour': unknown or unsupported setting");
    CHECK_FAILURE(ruddle_open(NULL, (const char *[]){"databases", NULL}, &db),
                  RUDDLE_INVALID_ARGUMENT, "the value of 'databases' is NULL");
    CHECK(db == NULL && ruddle_close(db) == RUDDLE_OK);
}

static void in_a_new_database(void (*test)(ruddle_connection *)) {
    ruddle_connection *db;
    CHECK(ruddle_open(NULL, NULL, &db) == RUDDLE_OK);
    test(db);
    CHECK(ruddle_close(db) == RUDDLE_OK);
}

int main(void) {
    unsigned major, minor, patch;
    CHECK(sscanf(ruddle_version(), "%u.%u.%u", &major, &minor, &patch) == 3);
    open_applies_settings();
    a_bad_open_gives_a_code_and_a_message();
    in_a_new_database(scalars_keep_their_types);
    in_a_new_database(collections_have_parts);
    in_a_new_database(words_may_hold_any_bytes);
    in_a_new_database(the_wrong_accessor_is_harmless);
    in_a_new_database(a_blocking_command_times_out);
    in_a_new_database(a_bad_call_gives_a_code_and_a_message);
    in_a_new_database(threads_share_a_connection);
    ruddle_reply_free(latest);
    return 0;
}
