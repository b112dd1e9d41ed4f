/* Commands and replies, as a C program sees them. */

#include "check.h"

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
    CHECK_FAILURE(ruddle_open("", NULL, &db), RUDDLE_INVALID_ARGUMENT,
                  "path is empty: pass a folder, or NULL");
    CHECK(ruddle_open(NULL, (const char *[]){"appendonly", "yes", NULL}, &db) ==
          RUDDLE_INVALID_ARGUMENT);
    CHECK(strstr(ruddle_last_error(), "it needs a folder"));
    CHECK_FAILURE(ruddle_open(NULL, (const char *[]){"colour", "red", NULL}, &db),
                  RUDDLE_INVALID_ARGUMENT, "setting 'colour': unknown or unsupported setting");
    CHECK_FAILURE(ruddle_open(NULL, (const char *[]){"databases", NULL}, &db),
                  RUDDLE_INVALID_ARGUMENT, "the value of 'databases' is NULL");
    CHECK(db == NULL && ruddle_close(db) == RUDDLE_OK);
}

static void get_and_set_need_no_reply(ruddle_connection *db) {
    char buffer[4] = "....";
    size_t length = 1;
    CHECK(ruddle_get(db, "k", 1, buffer, 4, &length) == RUDDLE_NOT_FOUND && length == 0);
    CHECK(ruddle_set(db, "k", 1, "a\0b", 3, 0) == RUDDLE_OK);
    CHECK(ruddle_get(db, "k", 1, buffer, 2, &length) == RUDDLE_TOO_SMALL && length == 3);
    CHECK(ruddle_get(db, "k", 1, NULL, 0, &length) == RUDDLE_TOO_SMALL && buffer[0] == '.');
    CHECK(ruddle_get(db, "k", 1, buffer, 3, &length) == RUDDLE_OK && length == 3);
    CHECK(memcmp(buffer, "a\0b.", 4) == 0);
    CHECK(ruddle_set(db, NULL, 0, NULL, 0, 0) == RUDDLE_OK);
    CHECK(ruddle_get(db, NULL, 0, NULL, 0, &length) == RUDDLE_OK && length == 0);

    CALL("RPUSH", "list", "a");
    CHECK_FAILURE(ruddle_get(db, "list", 4, buffer, 4, &length), RUDDLE_COMMAND_ERROR,
                  "WRONGTYPE Operation against a key holding the wrong kind of value");
    CHECK_FAILURE(ruddle_set(db, "k", 1, "v", 1, -5), RUDDLE_COMMAND_ERROR,
                  "ERR invalid expire time in 'set' command");
    CALL("MULTI");
    CHECK(ruddle_set(db, "k", 1, "v", 1, 0) == RUDDLE_QUEUED);
    CHECK(ruddle_get(db, "k", 1, buffer, 4, &length) == RUDDLE_QUEUED);
    CHECK(is_text(ruddle_reply_element(CALL("EXEC"), 1), RUDDLE_TYPE_STRING, "v"));
}

static void the_clock_can_be_advanced(ruddle_connection *db) {
    CHECK(ruddle_set(db, "k", 1, "v", 1, 2 * HOUR_MS) == RUDDLE_OK);
    CHECK(ruddle_advance(db, HOUR_MS) == RUDDLE_OK && INTEGER("EXISTS", "k") == 1);
    CHECK(ruddle_advance(db, HOUR_MS) == RUDDLE_OK && INTEGER("EXISTS", "k") == 0);
    CHECK(ruddle_advance(db, UINT64_MAX) == RUDDLE_INVALID_ARGUMENT);
}

static void replies_nest(ruddle_connection *db) {
    const ruddle_reply *all = CALL("EVAL", "redis.setresp(3) return {{{}, {1}}, true, 'z'}", "0");
    const ruddle_reply *inner = ruddle_reply_element(ruddle_reply_element(all, 0), 1);
    ruddle_reply_free((ruddle_reply *)inner); /* A part, so this does nothing. */
    CHECK(ruddle_reply_integer(ruddle_reply_element(inner, 0)) == 1);
    CHECK(ruddle_reply_type(ruddle_reply_element(all, 1)) == RUDDLE_TYPE_BOOLEAN);
    CHECK(ruddle_reply_boolean(ruddle_reply_element(all, 1)));
    CHECK(is_text(ruddle_reply_element(all, 2), RUDDLE_TYPE_STRING, "z"));
    CHECK(ruddle_reply_element(all, SIZE_MAX) == NULL);
}

static void a_command_may_have_many_words(ruddle_connection *db) {
    const char *words[1001] = {"RPUSH"};
    for (int i = 1; i < 1000; i++) words[i] = "w";
    CHECK(ruddle_reply_integer(call(db, words)) == 998);
}

static void connections_have_their_own_state(ruddle_connection *db) {
    ruddle_connection *other;
    CHECK(ruddle_connect(db, &other) == RUDDLE_OK);
    CALL("WATCH", "k");
    CALL("MULTI");
    CHECK(ruddle_set(other, "k", 1, "v", 1, 0) == RUDDLE_OK);
    CHECK(ruddle_reply_type(CALL("EXEC")) == RUDDLE_TYPE_NULL);
    CALL("SELECT", "1");
    CHECK(INTEGER("DBSIZE") == 0 && ruddle_reply_integer(CALL_ON(other, "DBSIZE")) == 1);
    CHECK(ruddle_close(other) == RUDDLE_OK);
}

static void messages_wait_to_be_read(ruddle_connection *db) {
    ruddle_reply *message;
    CHECK(ruddle_reply_type(CALL("PSUBSCRIBE", "n*")) == RUDDLE_TYPE_NULL);
    CHECK(ruddle_next_message(db, 1, &message) == RUDDLE_TIMED_OUT && message == NULL);
    CHECK(INTEGER("PUBLISH", "news", "hi") == 1);
    CHECK(ruddle_next_message(db, 0, &message) == RUDDLE_OK);
    CHECK(ruddle_reply_type(message) == RUDDLE_TYPE_PUSH && ruddle_reply_count(message) == 4);
    CHECK(is_text(ruddle_reply_element(message, 3), RUDDLE_TYPE_STRING, "hi"));
    ruddle_reply_free(message);
}

#define CHECK_NULL(call, name) CHECK_FAILURE(call, RUDDLE_INVALID_ARGUMENT, name " is NULL")

static void every_null_pointer_is_named(ruddle_connection *db) {
    ruddle_connection *other;
    ruddle_reply *reply;
    const char *path;
    size_t length;
    int number;
    CHECK_NULL(ruddle_get(NULL, "k", 1, NULL, 0, &length), "connection");
    CHECK_NULL(ruddle_get(db, NULL, 1, NULL, 0, &length), "key");
    CHECK_NULL(ruddle_get(db, "k", 1, NULL, 1, &length), "buffer");
    CHECK_NULL(ruddle_get(db, "k", 1, NULL, 0, NULL), "length");
    CHECK_NULL(ruddle_set(NULL, "k", 1, "v", 1, 0), "connection");
    CHECK_NULL(ruddle_set(db, NULL, 1, "v", 1, 0), "key");
    CHECK_NULL(ruddle_set(db, "k", 1, NULL, 1, 0), "value");
    CHECK_NULL(ruddle_next_message(NULL, 0, &reply), "connection");
    CHECK_NULL(ruddle_next_message(db, 0, NULL), "message");
    CHECK_NULL(ruddle_connect(NULL, &other), "connection");
    CHECK_NULL(ruddle_connect(db, NULL), "other");
    CHECK_NULL(ruddle_advance(NULL, 1), "connection");
    CHECK_NULL(ruddle_connect_fd(NULL, &number), "connection");
    CHECK(number == -1);
    CHECK_NULL(ruddle_connect_fd(db, NULL), "fd");
    CHECK_NULL(ruddle_listen(NULL, &path), "connection");
    CHECK_NULL(ruddle_listen(db, NULL), "path");
    CHECK_NULL(ruddle_listen_tcp(NULL, 0, &number), "connection");
    CHECK_NULL(ruddle_listen_tcp(db, 0, NULL), "bound_port");
    CHECK_NULL(ruddle_port_password(db, NULL), "password");
    CHECK_FAILURE(ruddle_set(db, "k", (size_t)-1, "v", 1, 0), RUDDLE_INVALID_ARGUMENT,
                  "the length of key is negative");
}

int main(void) {
    CHECK(strcmp(ruddle_version(), RUDDLE_VERSION) == 0);
    open_applies_settings();
    a_bad_open_gives_a_code_and_a_message();
    in_a_new_database(scalars_keep_their_types);
    in_a_new_database(collections_have_parts);
    in_a_new_database(replies_nest);
    in_a_new_database(words_may_hold_any_bytes);
    in_a_new_database(a_command_may_have_many_words);
    in_a_new_database(get_and_set_need_no_reply);
    in_a_new_database(the_clock_can_be_advanced);
    in_a_new_database(connections_have_their_own_state);
    in_a_new_database(messages_wait_to_be_read);
    in_a_new_database(the_wrong_accessor_is_harmless);
    in_a_new_database(a_blocking_command_times_out);
    in_a_new_database(a_bad_call_gives_a_code_and_a_message);
    in_a_new_database(every_null_pointer_is_named);
    return 0;
}
