add_library(callscope_sample STATIC
  call_links.cc event_names.cc jit_code.cc kernel_symbols.cc outer_frames.cc perf_data.cc
  perf_events.cc perf_header.cc perf_records.cc perf_sampler.cc period_files.cc place_names.cc
  record_player.cc record_queue.cc recorded_objects.cc recording.cc ring_buffer.cc sample.cc
  sample_tree.cc sampled_profile.cc session.cc switch_tracker.cc task_table.cc timer_sampler.cc
  wall_time.cc)
target_link_libraries(callscope_sample
  PUBLIC callscope_inspect
  PRIVATE callscope_analysis ${ZSTD_LIBRARY} ${CMAKE_DL_LIBS})
