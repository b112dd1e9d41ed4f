/* hiredis, on each kind of socket. */

#include "check.h"

#include <sys/time.h>
#include <unistd.h>

#include <hiredis/hiredis.h>

/* Whether the next reply has this type, and starts with this text unless that is NULL. */
static bool receives(redisContext *redis, int type, const char *text) {
    redisReply *reply;
    CHECK(redisGetReply(redis, (void **)&reply) == REDIS_OK);
    bool is_so = reply->type == type && (!text || strncmp(reply->str, text, strlen(text)) == 0);
    freeReplyObject(reply);
    return is_so;
}

static bool answers(redisContext *redis, const char *command, int type, const char *text) {
    return redisAppendCommand(redis, command) == REDIS_OK && receives(redis, type, text);
}

static redisContext *through_a_descriptor(ruddle_connection *db) {
    int fd;
    CHECK(ruddle_connect_fd(db, &fd) == RUDDLE_OK);
    redisContext *redis = redisConnectFd(fd);
    CHECK(redis && redisSetTimeout(redis, (struct timeval){60, 0}) == REDIS_OK);
    return redis;
}

static void a_pipeline_may_be_larger_than_the_socket(ruddle_connection *db) {
    enum { REQUESTS = 500 };
    static char value[4096];
    memset(value, 'v', sizeof value - 1);
    redisContext *redis = through_a_descriptor(db);
    for (int i = 0; i < REQUESTS; i++) redisAppendCommand(redis, "ECHO %s", value);
    for (int i = 0; i < REQUESTS; i++) CHECK(receives(redis, REDIS_REPLY_STRING, value));
    redisFree(redis);
}

static void both_protocols_see_the_same_data(ruddle_connection *db) {
    redisContext *redis = through_a_descriptor(db);
    CALL("HSET", "hash", "field", "value");
    CHECK(answers(redis, "HGETALL hash", REDIS_REPLY_ARRAY, NULL));
    CHECK(answers(redis, "HELLO 3", REDIS_REPLY_MAP, NULL));
    CHECK(answers(redis, "HGETALL hash", REDIS_REPLY_MAP, NULL));
    redisFree(redis);
}

static void only_tcp_asks_for_the_password(void) {
    ruddle_connection *db;
    const char *path, *made_up;
    int port;
    CHECK(ruddle_open(NULL, (const char *[]){"requirepass", "secret", NULL}, &db) == RUDDLE_OK);
    CHECK(ruddle_listen_tcp(db, 65536, &port) == RUDDLE_INVALID_ARGUMENT);
    CHECK(ruddle_listen_tcp(db, 0, &port) == RUDDLE_OK && port > 0);
    CHECK(ruddle_port_password(db, &made_up) == RUDDLE_OK && !made_up);
    CHECK(ruddle_listen(db, &path) == RUDDLE_OK);
    redisContext *tcp = redisConnect("127.0.0.1", port), *local = redisConnectUnix(path);
    redisContext *pair = through_a_descriptor(db);
    CHECK(answers(tcp, "PING", REDIS_REPLY_ERROR, "NOAUTH"));
    CHECK(answers(tcp, "AUTH secret", REDIS_REPLY_STATUS, "OK"));
    CHECK(answers(pair, "PING", REDIS_REPLY_STATUS, "PONG"));
    /* A context that has a path goes back to that path. */
    CHECK(redisReconnect(local) == REDIS_OK && answers(local, "PING", REDIS_REPLY_STATUS, "PONG"));

    void *reply;
    CHECK(ruddle_close(db) == RUDDLE_OK && access(local->unix_sock.path, F_OK) != 0);
    CHECK(redisGetReply(pair, &reply) == REDIS_ERR && pair->err == REDIS_ERR_EOF);
    redisFree(tcp);
    redisFree(local);
    redisFree(pair);
}

int main(void) {
    in_a_new_database(a_pipeline_may_be_larger_than_the_socket);
    in_a_new_database(both_protocols_see_the_same_data);
    only_tcp_asks_for_the_password();
    return 0;
}
