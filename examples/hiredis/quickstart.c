/*
 * Code that was written for hiredis, on an embedded database. Only the connecting differs.
 *
 *     cc -std=c99 quickstart.c $(pkg-config --cflags --libs ruddle hiredis) -o quickstart
 */

#include <stdio.h>

#include <hiredis/hiredis.h>
#include <ruddle.h>

static int print_leader(redisContext *redis) {
    freeReplyObject(redisCommand(redis, "ZADD board 1 ann 2.5 %s", "bob"));
    redisReply *top = redisCommand(redis, "ZRANGE board 0 0 REV WITHSCORES");
    if (!top || top->type != REDIS_REPLY_ARRAY) {
        fprintf(stderr, "%s\n", top ? top->str : redis->errstr);
        freeReplyObject(top);
        return 1;
    }
    printf("%s has %s points\n", top->element[0]->str, top->element[1]->str);
    freeReplyObject(top);
    return 0;
}

int main(void) {
    ruddle_connection *db;
    int fd;
    if (ruddle_open(NULL, NULL, &db) != RUDDLE_OK || ruddle_connect_fd(db, &fd) != RUDDLE_OK) {
        fprintf(stderr, "%s\n", ruddle_last_error());
        return 1;
    }
    /* Never pass this context to redisReconnect or redisEnableKeepAlive. */
    redisContext *redis = redisConnectFd(fd);
    int status = redis ? print_leader(redis) : 1;

    redisFree(redis); /* This closes the descriptor. */
    ruddle_close(db);
    return status;
}
