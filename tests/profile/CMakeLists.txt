callscope_unit_test(profile_test
  SOURCES profile_file_test.cc profile_fuzzer.cc random_profile.cc ../analysis/analysis_test.cc
          ../support/support_test.cc
  LIBRARIES callscope_formats callscope_report)

# Built only on request, with clang: docs/profile-format.md has the commands.
if(CMAKE_CXX_FLAGS MATCHES "fuzzer-no-link")
  add_executable(profile_fuzzer profile_fuzzer.cc)
  target_include_directories(profile_fuzzer PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_options(profile_fuzzer PRIVATE -fsanitize=fuzzer)
  target_link_libraries(profile_fuzzer PRIVATE callscope_formats callscope_report)
endif()
