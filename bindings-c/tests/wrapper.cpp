// ruddle.hpp. It runs under valgrind, which is what would find a dangling view.

#include <ruddle.hpp>

#include <limits>
#include <map>

#include <unistd.h>

#include "check.h"

using namespace std::literals;

template <class Work>
static bool throws(ruddle_status status, std::string_view start, Work work) {
    try {
        work();
    } catch (const ruddle::error &error) {
        return error.status() == status && std::string_view(error.what()).rfind(start, 0) == 0;
    }
    return false;
}

#define CHECK_THROWS(status, start, expression) CHECK(throws(status, start, [&] { expression; }))

static void arguments_are_spelled_exactly(ruddle::connection db) {
    auto echo = [&](const auto &argument) { return db.call("ECHO", argument).as_string(); };
    CHECK(echo("a\0b"s) == "a\0b"s && echo(std::string_view()) == "");
    CHECK(echo(INT64_MIN) == "-9223372036854775808" && echo(UINT64_MAX) == "18446744073709551615");
    CHECK(echo(0.1) == "0.1" && echo(-std::numeric_limits<double>::infinity()) == "-inf");
    CHECK(db.call("ZINCRBY", "board", 1.0 / 3, "ann").as_double() == 1.0 / 3);
    CHECK(db.call("RPUSH", "list", std::vector{1, 2}, "x", std::array{"y", "z"}).as_integer() == 5);
    CHECK(db.call(std::vector{"LINDEX"s, "list"s, "2"s}).as_string() == "x");
    CHECK(db.call("ECHO", std::vector<std::uint8_t>{'a', 0, 0xff}).as_string() == "a\0\xff"s);
    const char *null = nullptr;
    CHECK_THROWS(RUDDLE_INVALID_ARGUMENT, "an argument is a null", echo(null));
    CHECK_THROWS(RUDDLE_INVALID_ARGUMENT, "argc is 0", db.call(std::vector<int>()));
}

static void temporaries_do_not_dangle(ruddle::connection db) {
    const std::map<std::string, std::string> fields{{"a", "1"}, {"b", "2"}};
    std::map<std::string, std::string> found;
    db.call("HSET", "hash", fields);
    for (auto [key, value] : db.call("HGETALL", "hash").pairs()) {
        found.emplace(*key.as_string(), *value.as_string());
    }
    CHECK(found == fields);

    std::string keys;
    for (auto key : db.call("SCAN", 0)[1]) keys += *key.as_string();
    const auto text = db.call("HMGET", "hash", "b")[0].as_string();
    CHECK(keys == "hash" && text == "2");
}

static void the_wrong_accessor_gives_nothing(ruddle::connection db) {
    ruddle::reply first = db.call("EVAL", "redis.setresp(3) return {false, 0, 'a'}", 0);
    const ruddle::reply reply = std::move(first);
    CHECK(first.is_null() && reply.size() == 3 && std::distance(reply.begin(), reply.end()) == 3);
    CHECK(reply[0].as_boolean() == false && reply[1].as_integer() == 0);
    CHECK(!reply[0].as_integer() && !reply[1].as_double() && !reply[2].as_boolean());
    CHECK(!reply.as_string() && reply[2].empty() && reply[3][0].is_null());
    CHECK(reply.pairs().begin() == reply.pairs().end());
}

static void get_and_set(ruddle::connection db) {
    CHECK(!db.get("k"));
    for (std::size_t size : {0u, 1024u, 1025u, 100000u}) {
        db.set("k", std::string(size, 'v'), 1h);
        CHECK(db.get("k") == std::string(size, 'v'));
    }
    db.advance(1h);
    CHECK(!db.get("k"));
    CHECK_THROWS(RUDDLE_COMMAND_ERROR, "ERR invalid expire", db.set("k", "v", 0s));
    CHECK_THROWS(RUDDLE_INVALID_ARGUMENT, "the clock", db.advance(-1s));
}

static void errors_are_thrown_except_inside_a_reply(ruddle::connection db) {
    db.call("MULTI");
    db.set("k", "v");
    db.call("INCR", "k");
    CHECK(db.call("EXEC")[1].is_error());
    CHECK_THROWS(RUDDLE_COMMAND_ERROR, "WRONGTYPE", db.call("LPOP", "k"));
    db.close();
    CHECK_THROWS(RUDDLE_INVALID_ARGUMENT, "connection is NULL", db.get("k"));
}

static void messages_and_sockets(ruddle::connection db) {
    auto listener = db.connect();
    listener.call("SUBSCRIBE", "news");
    CHECK(!listener.next_message(-1s));
    db.call("PUBLISH", "news", 7);
    CHECK(listener.next_message().value()[2].as_string() == "7");
    CHECK(access(db.listen().c_str(), F_OK) == 0 && db.listen_tcp() > 0);
    CHECK(db.port_password().value().size() == 32);
    CHECK(close(db.connect_fd()) == 0);
}

static void the_destructor_frees_the_folder() {
    ruddle::open("wrapped", {{"databases", "2"}}).set("k", "v");
    auto db = ruddle::open("wrapped", {{"databases", "2"}, {"maxmemory", "64mb"}});
    CHECK(db.get("k") == "v");
    CHECK_THROWS(RUDDLE_COMMAND_ERROR, "ERR DB index", db.call("SELECT", 2));
    CHECK_THROWS(RUDDLE_LOCKED, "", ruddle::open("wrapped", {{"exclusive", "yes"}}));
    CHECK_THROWS(RUDDLE_INVALID_ARGUMENT, "a path", ruddle::open("a\0b"s));
}

int main() {
    CHECK(ruddle::version() == RUDDLE_VERSION);
    arguments_are_spelled_exactly(ruddle::open());
    temporaries_do_not_dangle(ruddle::open());
    the_wrong_accessor_gives_nothing(ruddle::open());
    get_and_set(ruddle::open());
    errors_are_thrown_except_inside_a_reply(ruddle::open());
    messages_and_sockets(ruddle::open());
    the_destructor_frees_the_folder();
}
