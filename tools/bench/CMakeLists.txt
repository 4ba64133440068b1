# The kernels' inputs and right answers, which the tests use too.
add_library(heddle_workloads STATIC
  workloads/algorithms.cpp workloads/applications.cpp workloads/arithmetic.cpp
  workloads/catalogue.cpp workloads/heat.cpp workloads/movement.cpp workloads/overheads.cpp
  workloads/styles.cpp workloads/sums.cpp workloads/untuned.cpp workloads/workload.cpp
  heddle_trial.cpp)
target_include_directories(heddle_workloads PUBLIC ${PROJECT_SOURCE_DIR}/tools)
target_link_libraries(heddle_workloads PUBLIC heddle fmt::fmt)
target_compile_definitions(heddle_workloads
  PRIVATE HEDDLE_KERNEL_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}/kernels")

add_library(heddle_measurement STATIC chart.cpp measure.cpp report.cpp)
target_link_libraries(heddle_measurement PUBLIC heddle_workloads
                      PRIVATE nlohmann_json::nlohmann_json)

# Peers are built for this very processor. On Arm, -march would not tune for it.
if(CMAKE_CROSSCOMPILING)
  set(native_flag "")
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  set(native_flag -mcpu=native)
else()
  set(native_flag -march=native)
endif()

add_library(heddle_standard_peer OBJECT standard_library.cpp)
target_link_libraries(heddle_standard_peer PRIVATE heddle_workloads)
find_package(TBB QUIET)
# oneTBB is not built for the sanitizers.
if(TBB_FOUND AND NOT HEDDLE_SANITIZERS)
  target_link_libraries(heddle_standard_peer PRIVATE TBB::tbb)
  # Without OpenMP's SIMD pragmas, `unseq` does nothing.
  target_compile_options(heddle_standard_peer PRIVATE -O3 ${native_flag} -fopenmp-simd)
  target_compile_definitions(heddle_standard_peer PRIVATE HEDDLE_HAS_TBB=1)
endif()

add_subdirectory(peers)

add_executable(heddle_bench cpp_trials.cpp heat_trial.cpp main.cpp overhead_trials.cpp suites.cpp)
target_link_libraries(heddle_bench PRIVATE heddle_measurement heddle_peers heddle_standard_peer
                                           CLI11::CLI11)
target_compile_definitions(heddle_bench PRIVATE HEDDLE_COMMAND="$<TARGET_FILE:heddle_cli>")
set_target_properties(heddle_bench PROPERTIES OUTPUT_NAME heddle-bench)
add_dependencies(heddle_bench heddle_cli)
# Optimising CLI11 doubles the time to build it, and nothing here is timed.
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0)
