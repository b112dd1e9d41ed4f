cmake_minimum_required(VERSION 3.16)
project(quickstart CXX)

set(CMAKE_CXX_STANDARD 17)
find_package(ruddle 0.1 REQUIRED)

add_executable(quickstart quickstart.cpp)
target_link_libraries(quickstart ruddle::ruddle)

# The same program, with no shared library to ship.
add_executable(quickstart-static quickstart.cpp)
target_link_libraries(quickstart-static ruddle::static)
