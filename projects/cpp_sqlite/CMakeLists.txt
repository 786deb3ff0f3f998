cmake_minimum_required(VERSION 3.21)
project(scalar CXX)

find_package(PkgConfig REQUIRED)
pkg_check_modules(SQLITE REQUIRED IMPORTED_TARGET sqlite3)

add_library(scalar src/scalar.cpp)
target_link_libraries(scalar PRIVATE PkgConfig::SQLITE)

enable_testing()
add_executable(scalar_test test/scalar_test.cpp)
target_link_libraries(scalar_test PRIVATE scalar)
add_test(NAME scalar COMMAND scalar_test)
