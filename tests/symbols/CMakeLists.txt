callscope_unit_test(symbols_test SOURCES jit_names_test.cc symbols_test.cc LIBRARIES callscope_symbols)

# scripts/fuzz-symbols builds and runs these.
callscope_fuzzers(symbols_fuzzers.cc callscope_symbols
  elf dwarf_entries dwarf_lines dwarf_package source_index short_name jit_names)
