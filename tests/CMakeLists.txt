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

add_subdirectory(profile)
add_subdirectory(symbols)
