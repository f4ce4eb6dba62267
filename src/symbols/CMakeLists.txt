# Archives first: each shared library adds to the start-up time of every run.
foreach(name elf z iberty deflate lzma zstd)
  find_library(SYMBOLS_${name}_LIBRARY NAMES lib${name}.a ${name} REQUIRED)
  list(APPEND libraries ${SYMBOLS_${name}_LIBRARY})
endforeach()

add_library(callscope_symbols STATIC
  byte_reader.cc code_layout.cc code_map.cc code_map_builder.cc cold_parts.cc
  debug_file_finder.cc debuginfod.cc decompress.cc demangle.cc elf_file.cc elf_symbols.cc
  mapped_bytes.cc object_file.cc paths.cc problems.cc profile_naming.cc short_name.cc
  unwind_entries.cc)
target_link_libraries(callscope_symbols
  PUBLIC callscope_profile
  PRIVATE ${libraries} Threads::Threads ${CMAKE_DL_LIBS})
