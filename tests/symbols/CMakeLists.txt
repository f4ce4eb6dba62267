callscope_unit_test(symbols_test SOURCES symbols_test.cc LIBRARIES callscope_symbols)

if(CMAKE_CXX_FLAGS MATCHES "fuzzer-no-link")
  # scripts/fuzz-symbols builds and runs these.
  foreach(parser elf dwarf_entries dwarf_lines dwarf_package source_index short_name)
    add_executable(${parser}_fuzzer symbols_fuzzers.cc)
    target_compile_definitions(${parser}_fuzzer PRIVATE FUZZ_TARGET=fuzz_${parser})
    target_link_options(${parser}_fuzzer PRIVATE -fsanitize=fuzzer)
    target_link_libraries(${parser}_fuzzer PRIVATE callscope_symbols)
  endforeach()
else()
  # Compiled anyway, so that they cannot rot.
  add_library(symbols_fuzzers OBJECT symbols_fuzzers.cc)
  target_compile_definitions(symbols_fuzzers PRIVATE FUZZ_TARGET=fuzz_elf)
  target_compile_options(symbols_fuzzers PRIVATE -O0)
  target_link_libraries(symbols_fuzzers PRIVATE callscope_symbols)
endif()
