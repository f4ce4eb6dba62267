callscope_unit_test(engine_test
  SOURCES instruction_test.cc ${PROJECT_SOURCE_DIR}/src/engine/translate/instruction.cc
  LIBRARIES callscope_launch ${ZYDIS_LIBRARY})
