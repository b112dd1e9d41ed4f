/* What the tests share. Each is a program that prints nothing unless it fails. */

#ifndef __cplusplus
#define _POSIX_C_SOURCE 200809L
#endif

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <ruddle.h>

#define CHECK(condition)                                                                  \
    do {                                                                                  \
        if (!(condition)) {                                                               \
            fprintf(stderr, "%s:%d: %s\nlast error: %s\n", __FILE__, __LINE__, #condition, \
                    ruddle_last_error());                                                 \
            exit(1);                                                                      \
        }                                                                                 \
    } while (0)

#ifndef __cplusplus

#define CHECK_FAILURE(call, status, message) \
    CHECK((call) == (status) && strcmp(ruddle_last_error(), message) == 0)

#define WAIT_UNTIL(condition)                                  \
    for (int naps = 0; !(condition); naps++) {                 \
        CHECK(naps < 6000);                                    \
        nanosleep(&(struct timespec){0, 10 * 1000000}, NULL); \
    }

#define CALL_ON(connection, ...) call(connection, (const char *[]){__VA_ARGS__, NULL})
#define CALL(...) CALL_ON(db, __VA_ARGS__)
#define INTEGER(...) ruddle_reply_integer(CALL(__VA_ARGS__))
#define TEXT(...) ruddle_reply_string(CALL(__VA_ARGS__), NULL)

enum { HOUR_MS = 3600 * 1000 };

static __thread ruddle_reply *latest;

static inline void free_latest(void) {
    ruddle_reply_free(latest);
    latest = NULL;
}

/* The reply is valid until this thread's next call. */
static inline const ruddle_reply *call(ruddle_connection *db, const char **words) {
    size_t count = 0;
    while (words[count]) count++;
    free_latest();
    CHECK(ruddle_call(db, count, words, NULL, &latest) == RUDDLE_OK);
    return latest;
}

static inline bool is_text(const ruddle_reply *reply, ruddle_type type, const char *text) {
    return ruddle_reply_type(reply) == type && strcmp(ruddle_reply_string(reply, NULL), text) == 0;
}

static inline void in_a_new_database(void (*test)(ruddle_connection *)) {
    ruddle_connection *db;
    CHECK(ruddle_open(NULL, NULL, &db) == RUDDLE_OK);
    test(db);
    CHECK(ruddle_close(db) == RUDDLE_OK);
    free_latest();
}

#endif
