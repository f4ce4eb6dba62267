callscope_unit_test(unwind_test SOURCES unwind_test.cc LIBRARIES callscope_inspect)

# scripts/fuzz-stacks builds and runs these.
callscope_fuzzers(stack_fuzzers.cc callscope_inspect tables core)
