cmake_minimum_required(VERSION 3.20)
project(svgsize CXX)

find_package(Qt6 REQUIRED COMPONENTS Svg)
add_executable(svgsize main.cpp)
target_link_libraries(svgsize PRIVATE Qt6::Svg)

enable_testing()
add_test(NAME svgsize COMMAND svgsize)
