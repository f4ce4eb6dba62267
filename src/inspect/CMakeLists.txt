add_library(callscope_inspect STATIC
  blocked_thread.cc core_file.cc core_objects.cc core_stacks.cc jit_files.cc live_memory.cc
  live_objects.cc live_stacks.cc loaded_image.cc named_stacks.cc proc_files.cc stack_json.cc
  stack_text.cc thread_stops.cc unpacked_file.cc)
target_link_libraries(callscope_inspect PUBLIC callscope_unwind PRIVATE ${ZSTD_LIBRARY})
