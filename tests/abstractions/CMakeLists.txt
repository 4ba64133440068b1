# Each header compiles by itself, and twice over, as strict C11 and C++20 with no padding.
set(include_directory ${PROJECT_SOURCE_DIR}/abstractions/include)
file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${include_directory} ${include_directory}/*.h)
set(sources "")
foreach(header ${headers})
  string(MAKE_C_IDENTIFIER ${header} stem)
  foreach(extension c cpp)
    file(CONFIGURE OUTPUT ${stem}.${extension} CONTENT "#include <${header}>\n#include <${header}>\n")
    list(APPEND sources ${CMAKE_CURRENT_BINARY_DIR}/${stem}.${extension})
  endforeach()
endforeach()
add_library(abi_headers OBJECT ${sources})
set_target_properties(abi_headers PROPERTIES UNITY_BUILD OFF)
target_link_libraries(abi_headers PRIVATE Heddle::abi)
target_compile_options(abi_headers PRIVATE -Wpadded -Wconversion -pedantic-errors -Werror)

heddle_add_script_test(abi_layout layout.sh)

# level1/ is the ABI as 1.0 released it, and is never edited. These see no other headers.
add_custom_target(level1_plugins)
foreach(variant plain longer shorter cut_plugin cut_queue)
  add_library(level1_${variant} MODULE level1_plugin.c)
  target_include_directories(level1_${variant} PRIVATE level1)
  target_link_libraries(level1_${variant} PRIVATE Threads::Threads)
  foreach(macro LONGER SHORTER CUT_PLUGIN CUT_QUEUE)
    target_compile_definitions(level1_${variant} PRIVATE
      ${macro}=$<STREQUAL:${macro},$<UPPER_CASE:${variant}>>)
  endforeach()
  # The cache must tell builds apart with and without an id.
  target_link_options(level1_${variant} PRIVATE
    LINKER:--build-id=$<IF:$<STREQUAL:${variant},shorter>,none,sha1>)
  set_target_properties(level1_${variant} PROPERTIES PREFIX "" OUTPUT_NAME ${variant}
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/host/plugins/level1)
  add_dependencies(level1_plugins level1_${variant})
endforeach()
