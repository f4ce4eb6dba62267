add_library(callscope_analysis STATIC
  flat_costs.cc grouping.cc inclusive.cc merged_tree.cc neighbours.cc selection.cc
  summed_threads.cc totals.cc)
target_link_libraries(callscope_analysis PUBLIC callscope_profile)
