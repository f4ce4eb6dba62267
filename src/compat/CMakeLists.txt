add_library(callscope_compat STATIC
  annotate_options.cc
  annotated_sources.cc
  callgrind_annotate.cc
  callgrind_control.cc
  cost_table.cc
  valgrind.cc
  valgrind_files.cc
  valgrind_log.cc
  valgrind_options.cc)
target_compile_definitions(callscope_compat PRIVATE CALLSCOPE_VERSION="${PROJECT_VERSION}")
target_link_libraries(callscope_compat
  PUBLIC callscope_count
  PRIVATE callscope_formats callscope_report callscope_launch absl::strings)

# The folder that users put first on PATH. callscope knows these by the name that it was run under.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/valgrind-bin)
foreach(name valgrind callgrind_annotate callgrind_control)
  file(CREATE_LINK ../callscope ${PROJECT_BINARY_DIR}/valgrind-bin/${name} SYMBOLIC)
endforeach()
