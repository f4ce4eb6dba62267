add_library(callscope_support INTERFACE)
target_link_libraries(callscope_support INTERFACE fmt::fmt)
