add_library(callscope_report STATIC
  annotation.cc comparison.cc disassembler.cc extra_columns.cc function_lookup.cc json_annotation.cc
  json_comparison.cc json_members.cc json_report.cc labels.cc listings.cc profile_view.cc
  rank_figures.cc recorded_files.cc report.cc report_columns.cc text_annotation.cc text_comparison.cc text_page.cc
  text_report.cc text_table.cc)
target_link_libraries(callscope_report
  PUBLIC callscope_analysis callscope_symbols
  PRIVATE absl::strings ${CMAKE_DL_LIBS})
