find_library(ZSTD_LIBRARY NAMES libzstd.a zstd REQUIRED)

add_library(callscope_profile STATIC
  assembler.cc frame_decoder.cc profile_check.cc profile_reader.cc profile_writer.cc ranks.cc
  stack_adder.cc string_table.cc)
target_link_libraries(callscope_profile
  PUBLIC callscope_support absl::flat_hash_map
  PRIVATE ${ZSTD_LIBRARY} Threads::Threads)
