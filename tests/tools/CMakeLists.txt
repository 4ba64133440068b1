find_package(nlohmann_json REQUIRED)

heddle_add_test(data_formats_test
  SOURCES formats_test.cpp packing_test.cpp
  LIBRARIES heddle_data)
target_compile_definitions(data_formats_test PRIVATE FILES="${CMAKE_CURRENT_SOURCE_DIR}/files")

heddle_add_test(measurement_test SOURCES measurement_test.cpp LIBRARIES heddle_measurement)

if(NOT TARGET heddle-cpu AND NOT TARGET heddle-vulkan)
  return()
endif()

# What targets.hpp needs.
add_library(heddle_test_targets INTERFACE)
target_include_directories(heddle_test_targets INTERFACE ${PROJECT_SOURCE_DIR}/tests)
target_compile_definitions(heddle_test_targets INTERFACE
  HEDDLE_TEST_CPU=$<TARGET_EXISTS:heddle-cpu>
  HEDDLE_TEST_VULKAN=$<TARGET_EXISTS:heddle-vulkan>
  HEDDLE_PLUGIN_FOLDER="${HEDDLE_PLUGIN_OUTPUT_DIRECTORY}")
add_dependencies(heddle_test_targets heddle_plugins)

heddle_add_test(command_test
  SOURCES cache_test.cpp cases_test.cpp command.cpp debugging_test.cpp messages_test.cpp
          reports_test.cpp run_test.cpp setup_test.cpp
  LIBRARIES heddle_data heddle_test_targets nlohmann_json::nlohmann_json
  DEPENDS heddle_cli heddle_bench)
target_compile_definitions(command_test PRIVATE
  COMMAND="$<TARGET_FILE:heddle_cli>"
  BENCHMARK="$<TARGET_FILE:heddle_bench>"
  HAS_OPENMP_PEER=$<TARGET_EXISTS:peer-openmp-native>
  SETUP="${PROJECT_SOURCE_DIR}/tools/setup"
  INPUTS="${CMAKE_CURRENT_SOURCE_DIR}/inputs")
