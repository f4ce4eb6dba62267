cmake_minimum_required(VERSION 3.22)
project(callscope VERSION 0.1.0 LANGUAGES C CXX ASM)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
# Assertions stay on in releases: stopping is better than a wrong count.
set(CMAKE_CXX_FLAGS_RELEASE "-O2")

option(CALLSCOPE_WERROR "Treat compiler warnings as errors" OFF)
add_compile_options(-Wall -Wextra -Wshadow $<$<BOOL:${CALLSCOPE_WERROR}>:-Werror>)
include_directories(src)

find_program(CCACHE ccache)
if(CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE})
endif()

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(absl REQUIRED)

add_subdirectory(src/support)
add_subdirectory(src/profile)
add_subdirectory(src/symbols)
add_subdirectory(src/cli)

option(CALLSCOPE_TESTS "Build the unit tests" ON)
if(CALLSCOPE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
