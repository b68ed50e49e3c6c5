cmake_minimum_required(VERSION 3.25)
project(longshore VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Runs MultiLoad, FastLoad and TPump scripts on DuckDB, PostgreSQL and Citus")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers)
# GCC 12 sees overlapping copies in ordinary std::string code (its bug 105329).
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>)

find_program(CCACHE ccache)
if(CCACHE)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE})
endif()

include(cmake/Dependencies.cmake)
add_subdirectory(src)
add_subdirectory(bench)
add_subdirectory(packaging)

option(LONGSHORE_FUZZ "Link the fuzzers; needs Clang" OFF)
option(LONGSHORE_TESTS "Build the unit tests" ON)
if(LONGSHORE_TESTS)
  enable_testing()
  add_subdirectory(tests/unit)
  add_subdirectory(tests/fuzz)
endif()
