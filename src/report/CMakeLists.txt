add_library(callscope_report STATIC
  function_lookup.cc json_report.cc labels.cc report.cc report_columns.cc text_report.cc
  text_table.cc)
target_link_libraries(callscope_report PUBLIC callscope_analysis PRIVATE callscope_symbols absl::strings)
