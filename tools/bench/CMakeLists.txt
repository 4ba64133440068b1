# The kernels' inputs and right answers, which the tests use too.
add_library(heddle_workloads STATIC
  workloads/arithmetic.cpp workloads/catalogue.cpp workloads/movement.cpp workloads/sums.cpp
  workloads/workload.cpp heddle_trial.cpp)
target_include_directories(heddle_workloads PUBLIC ${PROJECT_SOURCE_DIR}/tools)
target_link_libraries(heddle_workloads PUBLIC heddle fmt::fmt)
target_compile_definitions(heddle_workloads
  PRIVATE HEDDLE_KERNEL_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}/kernels")

add_library(heddle_measurement STATIC measure.cpp report.cpp)
target_link_libraries(heddle_measurement PUBLIC heddle_workloads
                      PRIVATE nlohmann_json::nlohmann_json)

add_executable(heddle_bench contenders.cpp main.cpp)
target_link_libraries(heddle_bench PRIVATE heddle_measurement CLI11::CLI11)
set_target_properties(heddle_bench PROPERTIES OUTPUT_NAME heddle-bench)
add_dependencies(heddle_bench heddle_plugins)
# Optimising CLI11 doubles the time to build it, and nothing here is timed.
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0)
