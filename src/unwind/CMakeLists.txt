add_library(callscope_unwind STATIC
  aarch64.cc address_space.cc architecture.cc code_object.cc expression.cc frame_rule.cc guesses.cc
  memory.cc stack.cc unwind_tables.cc unwinder.cc x86.cc)
target_link_libraries(callscope_unwind PUBLIC callscope_symbols)
