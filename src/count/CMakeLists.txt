add_library(callscope_count STATIC
  block_flow.cc
  cache_geometry.cc
  code_names.cc
  collector.cc
  command_launch.cc
  context_rows.cc
  control.cc
  count.cc
  event_columns.cc
  instruction_rows.cc
  killed_threads.cc
  live_counts.cc
  object_registry.cc
  profile_builder.cc
  profile_files.cc
  shared_file.cc
  stack_table.cc
  thread_record.cc
  triggers.cc)
target_link_libraries(callscope_count
  PUBLIC callscope_profile callscope_symbols
  PRIVATE callscope_launch absl::strings Threads::Threads)
add_dependencies(callscope_count callscope-engine)
