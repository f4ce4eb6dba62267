add_library(callscope_formats STATIC
  cachegrind_writer.cc callgrind_fields.cc callgrind_keys.cc callgrind_names.cc callgrind_parts.cc
  callgrind_reader.cc callgrind_writer.cc dot_writer.cc firefox_writer.cc folded_reader.cc
  folded_writer.cc foreign_events.cc gmon_writer.cc load_profile.cc pprof_reader.cc pprof_writer.cc)
target_compile_definitions(callscope_formats PRIVATE CALLSCOPE_VERSION="${PROJECT_VERSION}")
target_link_libraries(callscope_formats PUBLIC callscope_analysis PRIVATE callscope_sample callscope_symbols)
