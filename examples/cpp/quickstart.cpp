// A leaderboard in an embedded database.
//
//     cmake -B build -DCMAKE_PREFIX_PATH=/where/libruddle/is && cmake --build build

#include <iostream>

#include <ruddle.hpp>

int main() {
    try {
        auto db = ruddle::open();  // In memory. A folder's name would keep the data.
        db.call("ZADD", "board", 1, "ann", 2.5, "bob");
        for (auto entry : db.call("ZRANGE", "board", 0, 0, "REV", "WITHSCORES")) {
            std::cout << *entry[0].as_string() << " has " << *entry[1].as_double() << " points\n";
        }
    } catch (const ruddle::error &error) {
        std::cerr << error.what() << '\n';
        return 1;
    }
}
