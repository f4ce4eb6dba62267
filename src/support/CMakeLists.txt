# Every shared library adds to the start-up time of each run. Abseil's CMake package offers only
# the shared ones, so point its targets at the archives beside them.
get_directory_property(imported_targets DIRECTORY ${PROJECT_SOURCE_DIR} IMPORTED_TARGETS)
list(FILTER imported_targets INCLUDE REGEX "^absl::")
foreach(target IN LISTS imported_targets)
  get_target_property(shared ${target} IMPORTED_LOCATION_NONE)
  string(REGEX REPLACE "\\.so[.0-9]*$" ".a" archive "${shared}")
  if(EXISTS "${archive}")
    set_target_properties(${target} PROPERTIES IMPORTED_LOCATION_NONE "${archive}")
  endif()
endforeach()

find_library(ZLIB_ARCHIVE NAMES libz.a z REQUIRED)

add_library(callscope_support STATIC
  command_process.cc error.cc gzip.cc input_file.cc json_writer.cc line_reader.cc messages.cc
  mpi_rank.cc output_file.cc output_name.cc task_status.cc terminal.cc text.cc whole_file.cc
  write_all.cc)
# libfmt.so would bring libstdc++.so with it.
target_link_libraries(callscope_support PUBLIC fmt::fmt-header-only PRIVATE ${ZLIB_ARCHIVE})
