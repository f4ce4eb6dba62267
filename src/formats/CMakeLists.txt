add_library(callscope_formats STATIC
  callgrind_keys.cc callgrind_writer.cc folded_writer.cc load_profile.cc)
set_source_files_properties(callgrind_writer.cc PROPERTIES
  COMPILE_DEFINITIONS CALLSCOPE_VERSION="${PROJECT_VERSION}")
target_link_libraries(callscope_formats PUBLIC callscope_analysis)
