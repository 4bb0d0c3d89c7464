cmake_minimum_required(VERSION 3.13)
project(uses_starspec C)

find_package(PkgConfig REQUIRED)
pkg_check_modules(STARSPEC REQUIRED IMPORTED_TARGET starspec)

add_executable(program program.c)
target_link_libraries(program PRIVATE PkgConfig::STARSPEC)
