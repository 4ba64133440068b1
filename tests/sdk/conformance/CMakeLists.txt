# conformance_test(<name> <script> <VARIABLE>=<target>...) gives the script the targets' files.
function(conformance_test name script)
  heddle_add_script_test(${name} ${script})
  list(TRANSFORM ARGN REPLACE "=(.+)" "=$<TARGET_FILE:\\1>" OUTPUT_VARIABLE files)
  set_property(TEST ${name} APPEND PROPERTY ENVIRONMENT ${files})
endfunction()

if(TARGET heddle-vulkan)
  conformance_test(conformance_vulkan vulkan.sh PLUGIN=heddle-vulkan)
endif()
if(NOT TARGET heddle-cpu)
  return()
endif()

add_library(broken_calls OBJECT broken/commands.cpp broken/compiler.cpp broken/extensions.cpp
                                broken/plugin.cpp broken/queue.cpp)
target_link_libraries(broken_calls PUBLIC Heddle::abi Threads::Threads ${CMAKE_DL_LIBS})
target_compile_definitions(broken_calls PRIVATE CPU_PLUGIN="$<TARGET_FILE:heddle-cpu>")
target_compile_options(broken_calls PRIVATE -O0)
set(folder ${CMAKE_CURRENT_BINARY_DIR}/plugins)
heddle_add_plugin(broken SOURCES $<TARGET_OBJECTS:broken_calls> OUTPUT_DIRECTORY ${folder})
add_library(exporting MODULE)
target_link_libraries(exporting PRIVATE broken_calls)
set_target_properties(exporting PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${folder})

conformance_test(conformance_cpu cpu.sh PLUGIN=heddle-cpu)
conformance_test(conformance_faults faults.sh BROKEN=broken EXPORTING=exporting)
conformance_test(conformance_command command.sh BROKEN=broken LEVEL1=level1_plain
                 NO_ENTRY=host_no_entry MISSING_LIBRARY=host_missing_library)
# PoCL was not built for the sanitizers, and the rest would show them nothing new.
if(NOT HEDDLE_SANITIZERS)
  conformance_test(conformance_others others.sh EXAMPLE=heddle-opencl CPU=heddle-cpu
                   SPIRV_ONLY=spirv_only LEVEL1=level1_plain LONGER=level1_longer BROKEN=broken)
endif()
