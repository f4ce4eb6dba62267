add_executable(callscope
  debug_search_options.cc main.cc option_parser.cc option_parser_cli11.cc reader_options.cc
  live_screen.cc sampling_options.cc)
# Commands use the same file-local names.
set_target_properties(callscope PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} UNITY_BUILD OFF)
set_source_files_properties(main.cc PROPERTIES
  COMPILE_DEFINITIONS CALLSCOPE_VERSION="${PROJECT_VERSION}")
target_link_libraries(callscope PRIVATE callscope_support)
# Loading shared libraries is most of the cost of profiling a short program.
target_link_options(callscope PRIVATE -static-libstdc++ -static-libgcc LINKER:--as-needed)

# Adds NAME_command.cc, with the libraries that it needs.
function(callscope_command name)
  target_sources(callscope PRIVATE ${name}_command.cc)
  target_link_libraries(callscope PRIVATE ${ARGN})
endfunction()

# In the order of `callscope --help`.
callscope_command(count callscope_count)
callscope_command(control callscope_count)
callscope_command(sample callscope_sample)
callscope_command(top callscope_sample callscope_report)
callscope_command(report callscope_formats callscope_report callscope_sample)
callscope_command(annotate callscope_formats callscope_report)
callscope_command(view callscope_formats callscope_view)
callscope_command(diff callscope_formats callscope_report)
callscope_command(merge callscope_formats)
callscope_command(convert callscope_formats callscope_report)
callscope_command(stack callscope_inspect)
callscope_command(valgrind callscope_compat)
callscope_command(symbolize callscope_sample)
