# These plugins stay out of lib/heddle, where every other test would find them.
set(HEDDLE_PLUGIN_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/plugins)

add_subdirectory(${PROJECT_SOURCE_DIR}/sdk/example example)
set(plugins heddle-opencl)

if(TARGET heddle-cpu)
  heddle_add_plugin(spirv_only SOURCES spirv_only_plugin.cpp
                    LIBRARIES Heddle::shader ${CMAKE_DL_LIBS})
  list(APPEND plugins spirv_only heddle-cpu)

  # PoCL was not built for the sanitizers, and would fill their reports.
  set(sources spirv_only_test.cpp)
  if(NOT HEDDLE_SANITIZERS)
    list(APPEND sources example_test.cpp)
  endif()
  heddle_add_test(backends_test SOURCES ${sources} LIBRARIES host_fixture DEPENDS ${plugins})
  target_compile_definitions(backends_test PRIVATE
    CPU_PLUGIN="$<TARGET_FILE:heddle-cpu>"
    EXAMPLE_PLUGIN="$<TARGET_FILE:heddle-opencl>"
    SPIRV_ONLY_PLUGIN="$<TARGET_FILE:spirv_only>")
  set_property(TEST backends_test PROPERTY ENVIRONMENT
    POCL_CACHE_DIR=${PROJECT_BINARY_DIR}/tests/kernel-cache/pocl)

  if(TARGET heddle_cli AND NOT HEDDLE_SANITIZERS)
    heddle_add_script_test(example_commands example.sh)
    set_property(TEST example_commands APPEND PROPERTY ENVIRONMENT
      EXAMPLE_PLUGIN=$<TARGET_FILE:heddle-opencl>)
  endif()
endif()

if(TARGET heddle-vulkan)
  list(APPEND plugins heddle-vulkan)
endif()
list(TRANSFORM plugins REPLACE ".+" "$<TARGET_FILE:\\0>")
list(JOIN plugins : files)
heddle_add_script_test(plugin_exports exports.sh)
set_property(TEST plugin_exports APPEND PROPERTY ENVIRONMENT PLUGINS=${files})
