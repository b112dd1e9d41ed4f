/* A leaderboard in an embedded database. bindings-c/README.md says how to build it. */

#include <stdio.h>

#include "ruddle.h"

int main(void) {
    const char *add[] = {"ZINCRBY", "board", "2.5", "bob"};
    ruddle_connection *db = NULL;
    ruddle_reply *score = NULL;

    ruddle_status status = ruddle_open(NULL, NULL, &db);
    if (status == RUDDLE_OK) status = ruddle_call(db, 4, add, NULL, &score);

    if (status == RUDDLE_OK) {
        printf("bob has %g points\n", ruddle_reply_double(score));
    } else {
        fprintf(stderr, "%s\n", ruddle_last_error());
    }
    ruddle_reply_free(score);
    ruddle_close(db);
    return status == RUDDLE_OK ? 0 : 1;
}
