/* ../puppet.py says what this does. */

#include <inttypes.h>
#include <ruddle.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_WORDS = 32 };

static const char *kind_of(ruddle_status status) {
    switch (status) {
    case RUDDLE_INTERRUPTED: return "interrupted";
    case RUDDLE_LOCKED: return "locked";
    case RUDDLE_INVALID_ARGUMENT: return "invalid";
    default: return "other";
    }
}

static void print_parts(const ruddle_reply *reply) {
    const char *text = ruddle_reply_string(reply, NULL);
    if (text) printf(" %s", text);
    if (ruddle_reply_type(reply) == RUDDLE_TYPE_INTEGER) printf(" %" PRId64, ruddle_reply_integer(reply));
    for (size_t i = 0; i < ruddle_reply_count(reply); i++) print_parts(ruddle_reply_element(reply, i));
}

static void answer(ruddle_status status, const ruddle_reply *reply) {
    if (status == RUDDLE_OK || status == RUDDLE_TIMED_OUT) {
        printf(ruddle_reply_type(reply) == RUDDLE_TYPE_ERROR ? "refused" : "ok");
        print_parts(reply);
    } else {
        printf("%s %s", kind_of(status), ruddle_last_error());
    }
    putchar('\n');
    fflush(stdout);
}

static void run(ruddle_connection *db, size_t count, const char **words) {
    ruddle_reply *reply;
    if (strcmp(words[0], "NEXT") == 0) {
        ruddle_status status = ruddle_next_message(db, atoi(words[1]), &reply);
        answer(status, ruddle_reply_element(reply, 2));
    } else {
        ruddle_status status = ruddle_call(db, count, words, NULL, &reply);
        answer(status, reply);
    }
    ruddle_reply_free(reply);
}

int main(int argc, char **argv) {
    ruddle_connection *db;
    if (argc < 2) return 2;
    answer(ruddle_open(argv[1], (const char *const *)argv + 2, &db), NULL);
    for (char line[4096]; fgets(line, sizeof line, stdin);) {
        if (strcmp(line, "CLOSE\n") == 0) return ruddle_close(db);
        if (strcmp(line, "EXIT\n") == 0) break;
        const char *words[MAX_WORDS];
        size_t count = 0;
        for (char *word = strtok(line, " \n"); word && count < MAX_WORDS; word = strtok(NULL, " \n")) {
            words[count++] = word;
        }
        if (count > 0) run(db, count, words);
    }
    return 0;
}
