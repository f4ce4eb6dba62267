# Archives first: each shared library adds to the start-up time of every run.
foreach(name elf z iberty deflate lzma zstd)
  find_library(SYMBOLS_${name}_LIBRARY NAMES lib${name}.a ${name} REQUIRED)
  list(APPEND libraries ${SYMBOLS_${name}_LIBRARY})
endforeach()

add_library(callscope_symbols STATIC
  addr2line.cc advice.cc byte_reader.cc code_layout.cc code_map.cc code_map_builder.cc
  call_frames.cc jit_names.cc
  cold_parts.cc debug_file_finder.cc debug_package.cc debuginfod.cc decompress.cc demangle.cc
  elf_file.cc elf_symbols.cc index_cache.cc mapped_bytes.cc object_file.cc paths.cc problems.cc
  profile_naming.cc short_name.cc source_finder.cc source_index.cc stored_profile.cc
  unwind_entries.cc dwarf/dwarf_source_map.cc dwarf/entries.cc dwarf/forms.cc dwarf/line_table.cc
  dwarf/scope_tree.cc dwarf/sections.cc dwarf/split_units.cc dwarf/unit.cc dwarf/unit_ranges.cc)
target_link_libraries(callscope_symbols
  PUBLIC callscope_profile
  PRIVATE ${libraries} Threads::Threads ${CMAKE_DL_LIBS})
