find_program(NPM npm REQUIRED)
find_library(ZSTD_LIBRARY NAMES libzstd.a zstd REQUIRED)

set(viewer ${PROJECT_SOURCE_DIR}/viewer)
set(installed ${viewer}/node_modules/.package-lock.json)
set(bundle ${CMAKE_CURRENT_BINARY_DIR}/main.js ${CMAKE_CURRENT_BINARY_DIR}/main.css)
file(GLOB_RECURSE viewer_sources CONFIGURE_DEPENDS ${viewer}/src/*)
add_custom_command(OUTPUT ${installed}
  COMMAND ${NPM} ci --silent
  DEPENDS ${viewer}/package-lock.json
  WORKING_DIRECTORY ${viewer})
add_custom_command(OUTPUT ${bundle}
  COMMAND ${NPM} run --silent build -- ${CMAKE_CURRENT_BINARY_DIR}
  DEPENDS ${installed} ${viewer}/build.js ${viewer_sources}
  WORKING_DIRECTORY ${viewer})
add_custom_target(viewer_bundle DEPENDS ${bundle})
set_source_files_properties(bundle.S PROPERTIES
  OBJECT_DEPENDS "${bundle}" COMPILE_OPTIONS -Wa,-I${CMAKE_CURRENT_BINARY_DIR})

add_library(callscope_view STATIC
  browser.cc bundle.S call_details.cc chunks.cc code_chunks.cc comparison_chunks.cc disclosure.cc
  html.cc page.cc rank_chunks.cc slice_chunks.cc timeline_chunk.cc)
target_link_libraries(callscope_view
  PUBLIC callscope_report
  PRIVATE absl::strings ${ZSTD_LIBRARY} Threads::Threads)
