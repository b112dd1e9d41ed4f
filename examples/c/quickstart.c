/*
 * A leaderboard in an embedded database.
 *
 *     cc -std=c99 quickstart.c $(pkg-config --cflags --libs ruddle) -o quickstart
 */

#include <stdio.h>
#include <stdlib.h>

#include <ruddle.h>

static void check(ruddle_status status) {
    if (status != RUDDLE_OK) {
        fprintf(stderr, "%s\n", ruddle_last_error());
        exit(1);
    }
}

int main(void) {
    ruddle_connection *db;
    check(ruddle_open(NULL, NULL, &db)); /* In memory. A folder's name would keep the data. */

    char name[32];
    size_t length;
    check(ruddle_set(db, "leader", 6, "bob", 3, 0));
    check(ruddle_get(db, "leader", 6, name, sizeof name, &length));

    const char *add[] = {"ZINCRBY", "board", "2.5", "bob"};
    ruddle_reply *score;
    check(ruddle_call(db, 4, add, NULL, &score));
    printf("%.*s has %g points\n", (int)length, name, ruddle_reply_double(score));

    ruddle_reply_free(score);
    check(ruddle_close(db));
    return 0;
}
