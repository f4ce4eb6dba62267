add_library(callscope_analysis STATIC
  bottom_up.cc call_graph.cc derived_events.cc difference.cc estimated_stacks.cc flat_costs.cc
  flow_graph.cc function_code.cc function_matching.cc grouping.cc inclusive.cc inlined_functions.cc
  loops.cc merged_tree.cc neighbours.cc profile_sum.cc rank_spreads.cc rank_sum.cc sampling.cc
  selection.cc stack_filter.cc strong_components.cc summed_threads.cc totals.cc)
target_link_libraries(callscope_analysis PUBLIC callscope_profile PRIVATE callscope_symbols)
