/* A database that follows another over TCP. */

#include "check.h"

int main(void) {
    ruddle_connection *primary, *db;
    char address[32];
    const char *password;
    int port;
    CHECK(ruddle_open(NULL, (const char *[]){"repl-diskless-sync-delay", "0", NULL}, &primary) ==
          RUDDLE_OK);
    CHECK(ruddle_listen_tcp(primary, 0, &port) == RUDDLE_OK);
    CHECK(ruddle_port_password(primary, &password) == RUDDLE_OK && password);
    CALL_ON(primary, "RPUSH", "list", "before");

    snprintf(address, sizeof address, "127.0.0.1 %d", port);
    const char *settings[] = {"replicaof", address, "masterauth", password, NULL};
    CHECK(ruddle_open(NULL, settings, &db) == RUDDLE_OK);
    WAIT_UNTIL(INTEGER("LLEN", "list") == 1);
    CALL_ON(primary, "RPUSH", "list", "after");
    CHECK(ruddle_reply_integer(CALL_ON(primary, "WAIT", "1", "0")) == 1);
    CHECK(is_text(CALL("LINDEX", "list", "1"), RUDDLE_TYPE_STRING, "after"));
    CHECK(is_text(CALL("DEL", "list"), RUDDLE_TYPE_ERROR,
                  "READONLY You can't write against a read only replica."));

    CHECK(ruddle_close(primary) == RUDDLE_OK);
    WAIT_UNTIL(strstr(TEXT("INFO", "replication"), "master_link_status:down"));
    CHECK(INTEGER("LLEN", "list") == 2);
    CHECK(ruddle_close(db) == RUDDLE_OK);
    free_latest();
    return 0;
}
