find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)

# callscope_unit_test(NAME SOURCES file... LIBRARIES target...)
# One GoogleTest executable, with GoogleMock and RapidCheck at hand, that CTest runs as a whole.
function(callscope_unit_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "" "" "SOURCES;LIBRARIES")
  add_executable(${name} ${test_SOURCES})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  # Optimising test bodies takes longer than running them.
  target_compile_options(${name} PRIVATE -O0)
  target_link_libraries(${name} PRIVATE ${test_LIBRARIES} GTest::gmock GTest::gtest_main rapidcheck)
  add_test(NAME ${name} COMMAND ${name} --gtest_brief=1)
  set_tests_properties(${name} PROPERTIES TIMEOUT 300)
endfunction()

# callscope_fuzzers(SOURCE LIBRARY PARSER...)
# In a libFuzzer build, PARSER_fuzzer runs the function fuzz_PARSER. Any other build only compiles
# the source, so that it cannot rot.
function(callscope_fuzzers source library)
  foreach(parser IN LISTS ARGN)
    if(CMAKE_CXX_FLAGS MATCHES "fuzzer-no-link")
      add_executable(${parser}_fuzzer ${source})
      target_link_options(${parser}_fuzzer PRIVATE -fsanitize=fuzzer)
    elseif(parser STREQUAL ARGV2)
      add_library(${parser}_fuzzer OBJECT ${source})
      target_compile_options(${parser}_fuzzer PRIVATE -O0)
    else()
      continue()
    endif()
    target_compile_definitions(${parser}_fuzzer PRIVATE FUZZ_TARGET=fuzz_${parser})
    target_link_libraries(${parser}_fuzzer PRIVATE ${library})
  endforeach()
endfunction()

add_subdirectory(count)
add_subdirectory(profile)
add_subdirectory(stack)
add_subdirectory(symbols)
