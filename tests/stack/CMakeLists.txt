# One executable for both, since most of its cost is GoogleTest's headers.
callscope_unit_test(stacks_test SOURCES unwind_test.cc ../sample/sample_test.cc
  LIBRARIES callscope_sample)

# scripts/fuzz-stacks builds and runs these.
callscope_fuzzers(stack_fuzzers.cc callscope_sample tables core perf_data)
