callscope_unit_test(profile_test
  SOURCES profile_file_test.cc profile_fuzzer.cc random_profile.cc ../analysis/analysis_test.cc
          ../analysis/transform_test.cc ../formats/round_trip_test.cc ../support/support_test.cc
  LIBRARIES callscope_formats callscope_report)

# scripts/fuzz-profiles builds and runs these.
if(CMAKE_CXX_FLAGS MATCHES "fuzzer-no-link")
  foreach(format profile callgrind folded pprof any)
    add_executable(${format}_fuzzer profile_fuzzer.cc)
    target_compile_definitions(${format}_fuzzer PRIVATE FUZZ_TARGET=try_as_${format})
    target_include_directories(${format}_fuzzer PRIVATE ${PROJECT_SOURCE_DIR}/tests)
    target_link_options(${format}_fuzzer PRIVATE -fsanitize=fuzzer)
    target_link_libraries(${format}_fuzzer PRIVATE callscope_formats callscope_report)
  endforeach()
endif()
