// Ruddle for C++17: a wrapper of ruddle.h, whose thread rules hold here too.

#ifndef RUDDLE_HPP
#define RUDDLE_HPP

#include <algorithm>
#include <array>
#include <charconv>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "ruddle.h"

namespace ruddle {

/// Every failure. A command that Redis would refuse has the status `RUDDLE_COMMAND_ERROR`.
class error : public std::runtime_error {
public:
    error(ruddle_status status, const std::string &message)
        : std::runtime_error(message), status_(status) {}

    ruddle_status status() const noexcept { return status_; }

private:
    ruddle_status status_;
};

class reply_view;

namespace detail {

inline void check(ruddle_status status) {
    if (status != RUDDLE_OK) throw error(status, ruddle_last_error());
}

struct release {
    void operator()(ruddle_reply *reply) const noexcept { ruddle_reply_free(reply); }
    void operator()(ruddle_connection *connection) const noexcept { ruddle_close(connection); }
};

/// Over a collection's elements if `Entry` is a view, and over a map's pairs if it is a pair.
template <class Entry>
class iterator {
public:
    using iterator_category = std::input_iterator_tag;
    using value_type = Entry;
    using difference_type = std::ptrdiff_t;
    using pointer = void;
    using reference = Entry;

    iterator() = default;
    iterator(const ruddle_reply *whole, std::size_t at) noexcept : whole_(whole), index_(at) {}

    Entry operator*() const noexcept {
        if constexpr (std::is_same_v<Entry, reply_view>) {
            return Entry(ruddle_reply_element(whole_, index_));
        } else {
            return Entry(ruddle_reply_key(whole_, index_), ruddle_reply_element(whole_, index_));
        }
    }
    iterator &operator++() noexcept { return ++index_, *this; }
    iterator operator++(int) noexcept { return {whole_, index_++}; }
    bool operator==(const iterator &other) const noexcept { return index_ == other.index_; }
    bool operator!=(const iterator &other) const noexcept { return index_ != other.index_; }

private:
    const ruddle_reply *whole_ = nullptr;
    std::size_t index_ = 0;
};

/// `Map` is a view, or a temporary reply that this keeps alive for a range-for.
template <class Map>
struct pairs {
    using iterator = detail::iterator<std::pair<reply_view, reply_view>>;
    Map map;

    iterator begin() const noexcept { return {map.handle(), 0}; }
    iterator end() const noexcept {
        return {map.handle(), map.type() == RUDDLE_TYPE_MAP ? map.size() : 0};
    }
};

template <class T>
constexpr bool is_word =
    std::is_arithmetic_v<T> || std::is_convertible_v<const T &, std::string_view>;

template <class T>
constexpr bool is_byte =
    std::is_same_v<T, char> || std::is_same_v<T, unsigned char> || std::is_same_v<T, std::byte>;

template <class T>
constexpr bool is_pair = false;
template <class First, class Second>
constexpr bool is_pair<std::pair<First, Second>> = true;

/// One word of a command: text that it borrows, or a number that it has spelled.
class word {
public:
    word(std::string_view text) noexcept : text_(text) {}
    word(const char *text) {
        if (!text) throw error(RUDDLE_INVALID_ARGUMENT, "an argument is a null pointer");
        text_ = text;
    }
    template <class Number, std::enable_if_t<std::is_arithmetic_v<Number>, int> = 0>
    word(Number number) noexcept {
        static_assert(!std::is_same_v<Number, bool> && !std::is_same_v<Number, char>,
                      "a bool or a char is ambiguous: pass a string or a number");
        const char *end = std::to_chars(digits_, std::end(digits_), number).ptr;
        text_ = {digits_, static_cast<std::size_t>(end - digits_)};
    }
    word(const word &) = delete;

    std::string_view text() const noexcept { return text_; }

private:
    std::string_view text_;
    char digits_[48];
};

/// Copies, since a range may make its elements as it goes.
template <class T>
void flatten(std::vector<std::string> &words, const T &argument) {
    if constexpr (is_word<T>) {
        words.emplace_back(word(argument).text());
    } else if constexpr (is_pair<T>) {
        flatten(words, argument.first);
        flatten(words, argument.second);
    } else if constexpr (is_byte<std::decay_t<decltype(*std::begin(argument))>>) {
        std::string &bytes = words.emplace_back();
        for (auto byte : argument) bytes.push_back(static_cast<char>(byte));
    } else {
        for (const auto &element : argument) flatten(words, element);
    }
}

}  // namespace detail

/// A part of a reply, valid as long as that reply. An accessor for another type gives nothing.
class reply_view {
public:
    using iterator = detail::iterator<reply_view>;

    reply_view() = default;
    explicit reply_view(const ruddle_reply *part) noexcept : part_(part) {}

    ruddle_type type() const noexcept { return ruddle_reply_type(part_); }
    bool is_null() const noexcept { return type() == RUDDLE_TYPE_NULL; }
    /// Only a part can be an error, as in the reply to EXEC. `call` throws any other.
    bool is_error() const noexcept { return type() == RUDDLE_TYPE_ERROR; }

    std::optional<std::int64_t> as_integer() const noexcept {
        return only_if(RUDDLE_TYPE_INTEGER, ruddle_reply_integer(part_));
    }
    std::optional<double> as_double() const noexcept {
        return only_if(RUDDLE_TYPE_DOUBLE, ruddle_reply_double(part_));
    }
    std::optional<bool> as_boolean() const noexcept {
        return only_if(RUDDLE_TYPE_BOOLEAN, ruddle_reply_boolean(part_));
    }
    /// The bytes of a string, status, error or verbatim text.
    std::optional<std::string_view> as_string() const noexcept {
        std::size_t length;
        if (const char *text = ruddle_reply_string(part_, &length)) return {{text, length}};
        return std::nullopt;
    }

    /// The number of elements in an array, set or push, or of pairs in a map.
    std::size_t size() const noexcept { return ruddle_reply_count(part_); }
    bool empty() const noexcept { return size() == 0; }
    /// An element, or the value of a map's pair. Null past the end.
    reply_view operator[](std::size_t index) const noexcept { return *iterator(part_, index); }
    iterator begin() const noexcept { return {part_, 0}; }
    iterator end() const noexcept { return {part_, size()}; }
    /// A map's keys and values: `for (auto [key, value] : reply.pairs())`.
    detail::pairs<reply_view> pairs() const noexcept { return {*this}; }

    const ruddle_reply *handle() const noexcept { return part_; }

private:
    template <class T>
    std::optional<T> only_if(ruddle_type wanted, T value) const noexcept {
        return type() == wanted ? std::optional<T>(value) : std::nullopt;
    }

    const ruddle_reply *part_ = nullptr;
};

/// Owns a reply. What is taken from a temporary one owns its data too, so that it cannot dangle.
class reply : public reply_view {
public:
    reply() = default;
    explicit reply(ruddle_reply *owned) noexcept : reply_view(owned), whole_(owned) {}
    reply(reply &&other) noexcept { *this = std::move(other); }
    reply &operator=(reply &&other) noexcept {
        view() = std::exchange(other.view(), {});
        whole_ = std::move(other.whole_);
        return *this;
    }

    std::optional<std::string_view> as_string() const & noexcept { return reply_view::as_string(); }
    std::optional<std::string> as_string() && {
        return std::optional<std::string>(reply_view::as_string());
    }
    reply_view operator[](std::size_t index) const & noexcept {
        return reply_view::operator[](index);
    }
    reply operator[](std::size_t index) && noexcept {
        view() = view()[index];
        return std::move(*this);
    }
    detail::pairs<reply_view> pairs() const & noexcept { return reply_view::pairs(); }
    detail::pairs<reply> pairs() && noexcept { return {std::move(*this)}; }

private:
    reply_view &view() noexcept { return *this; }

    std::unique_ptr<ruddle_reply, detail::release> whole_;
};

/// A name and a value, as in redis.conf.
struct setting {
    // Were this an aggregate, `{{"a", "b"}, {"c", "d"}}` could be read in two ways.
    setting(std::string its_name, std::string its_value)
        : name(std::move(its_name)), value(std::move(its_value)) {}

    std::string name, value;
};

/// Owns a connection. A database is open as long as it has one.
class connection {
public:
    explicit connection(ruddle_connection *owned) noexcept : handle_(owned) {}

    /// Another connection to the same database, with its own SELECT, MULTI and WATCH.
    connection connect() { return connection(fetch(ruddle_connect)); }

    /// As the destructor, but reports a failure to make the data durable.
    void close() { detail::check(ruddle_close(handle_.release())); }

    /// Runs a command. Each argument is a string or a number, or a pair or a range of such.
    template <class... Arguments>
    reply call(const Arguments &...arguments) {
        constexpr std::size_t count = sizeof...(Arguments);
        static_assert(count > 0, "a command needs a name");
        if constexpr ((detail::is_word<Arguments> && ...)) {
            return run(std::array<std::string_view, count>{detail::word(arguments).text()...},
                       std::array<const char *, count>(), std::array<std::size_t, count>());
        } else {
            std::vector<std::string> words;
            (detail::flatten(words, arguments), ...);
            // A null `argv` would hide the real fault of an empty command.
            return run(words, std::vector<const char *>(words.size() + 1),
                       std::vector<std::size_t>(words.size()));
        }
    }

    std::optional<std::string> get(std::string_view key) {
        char small[1024];
        std::size_t length;
        auto read = [&](char *buffer, std::size_t capacity) {
            return ruddle_get(handle(), key.data(), key.size(), buffer, capacity, &length);
        };
        ruddle_status status = read(small, sizeof small);
        if (status == RUDDLE_OK) return std::string(small, length);
        // Another thread may make the value longer meanwhile.
        for (std::string large; status == RUDDLE_TOO_SMALL;) {
            large.resize(length);
            status = read(large.data(), large.size());
            if (status == RUDDLE_OK) {
                large.resize(length);
                return large;
            }
        }
        if (status != RUDDLE_NOT_FOUND) detail::check(status);
        return std::nullopt;
    }

    /// After MULTI it is queued. A `ttl` must be positive.
    void set(std::string_view key, std::string_view value,
             std::optional<std::chrono::milliseconds> ttl = std::nullopt) {
        // To C, 0 means no deadline.
        const std::int64_t ttl_ms = !ttl ? 0 : ttl->count() > 0 ? ttl->count() : -1;
        const ruddle_status status =
            ruddle_set(handle(), key.data(), key.size(), value.data(), value.size(), ttl_ms);
        if (status != RUDDLE_QUEUED) detail::check(status);
    }

    /// Waits for a message, after `call("SUBSCRIBE", ...)`. Gives nothing once `timeout` is over.
    std::optional<reply> next_message(std::optional<std::chrono::milliseconds> timeout = {}) {
        ruddle_reply *message;
        const std::int64_t limit = timeout ? std::max<std::int64_t>(timeout->count(), 0) : -1;
        const ruddle_status status = ruddle_next_message(handle(), limit, &message);
        if (status == RUDDLE_TIMED_OUT) return std::nullopt;
        detail::check(status);
        return reply(message);
    }

    /// Moves the database's clock forward for good.
    void advance(std::chrono::milliseconds by) {
        if (by.count() < 0) throw error(RUDDLE_INVALID_ARGUMENT, "the clock cannot go back");
        detail::check(ruddle_advance(handle(), static_cast<std::uint64_t>(by.count())));
    }

    /// A connected socket, which the caller owns. See `ruddle_connect_fd`.
    [[nodiscard]] int connect_fd() { return fetch(ruddle_connect_fd); }

    /// Listens on a private unix socket, and gives its path.
    std::string listen() { return fetch(ruddle_listen); }

    /// Listens on `port` of 127.0.0.1, or on any free one for 0, and gives the port.
    int listen_tcp(int port = 0) {
        detail::check(ruddle_listen_tcp(handle(), port, &port));
        return port;
    }

    /// The password that is made up for clients of `listen_tcp`. See `ruddle_port_password`.
    std::optional<std::string> port_password() {
        if (const char *password = fetch(ruddle_port_password)) return password;
        return std::nullopt;
    }

    ruddle_connection *handle() const noexcept { return handle_.get(); }

private:
    template <class T>
    T fetch(ruddle_status (*function)(ruddle_connection *, T *)) {
        T result;
        detail::check(function(handle(), &result));
        return result;
    }

    template <class Words, class Starts, class Lengths>
    reply run(const Words &words, Starts starts, Lengths lengths) {
        for (std::size_t index = 0; index < words.size(); index++) {
            starts[index] = words[index].data();
            lengths[index] = words[index].size();
        }
        ruddle_reply *owned;
        detail::check(ruddle_call(handle(), words.size(), starts.data(), lengths.data(), &owned));
        reply result(owned);
        if (result.is_error()) throw error(RUDDLE_COMMAND_ERROR, std::string(*result.as_string()));
        return result;
    }

    std::unique_ptr<ruddle_connection, detail::release> handle_;
};

/// Opens a database in memory, or in a folder that is made if it is missing.
inline connection open(const std::string &path = ":memory:",
                       const std::vector<setting> &settings = {}) {
    auto c_string = [](const std::string &text) {
        if (text.find('\0') == text.npos) return text.c_str();
        throw error(RUDDLE_INVALID_ARGUMENT, "a path or a setting has a zero byte");
    };
    std::vector<const char *> texts;
    for (const auto &[name, value] : settings) {
        texts.push_back(c_string(name));
        texts.push_back(c_string(value));
    }
    texts.push_back(nullptr);
    ruddle_connection *opened;
    detail::check(ruddle_open(c_string(path), texts.data(), &opened));
    return connection(opened);
}

inline std::string_view version() noexcept { return ruddle_version(); }

}  // namespace ruddle

#endif  // RUDDLE_HPP
