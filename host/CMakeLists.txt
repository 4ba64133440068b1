find_package(Boost 1.74 REQUIRED)
find_package(tomlplusplus 3.3 REQUIRED)

add_library(heddle SHARED
  src/api/buffer.cpp src/api/core.cpp src/api/enumerations.cpp src/api/event.cpp src/api/fields.cpp
  src/api/graph.cpp src/api/kernel.cpp src/api/kernel_configuration.cpp
  src/api/kernel_definition.cpp src/api/parameters.cpp src/api/report.cpp src/api/runtime.cpp
  src/api/runtime_options.cpp src/api/scalar.cpp src/api/value.cpp
  src/auto/auto_device.cpp src/auto/auto_kernel.cpp src/auto/tuner.cpp
  src/graph/recorder.cpp src/graph/replay.cpp src/graph/segments.cpp
  src/kernels/bound_arguments.cpp src/kernels/compile.cpp src/kernels/description.cpp
  src/kernels/grid_part.cpp src/kernels/includer.cpp src/kernels/kernel_handle.cpp
  src/kernels/kernel_memo.cpp src/kernels/layout.cpp src/kernels/native.cpp
  src/plugins/accelerator.cpp src/plugins/backend.cpp src/plugins/plugin.cpp
  src/plugins/build_id.cpp src/plugins/selection.cpp
  src/reports/checking.cpp src/reports/witness.cpp
  src/schedule/buffer_work.cpp src/schedule/dispatches.cpp src/schedule/lane.cpp
  src/schedule/launch.cpp src/schedule/ledger.cpp src/schedule/measure.cpp
  src/schedule/operation.cpp src/schedule/plan.cpp src/schedule/scheduler.cpp
  src/schedule/storage.cpp src/schedule/task_pool.cpp src/schedule/tasks.cpp
  src/schedule/waiting.cpp
  src/settings/configuration.cpp src/settings/configuration_file.cpp src/settings/selector.cpp
  src/system/files.cpp src/system/memory_pool.cpp src/system/names.cpp src/system/process.cpp)
add_subdirectory(src/algorithms)
add_subdirectory(src/cache)
add_subdirectory(src/compare)
add_subdirectory(src/group)
add_subdirectory(src/lambda)
add_subdirectory(src/metrics)
target_link_libraries(heddle PRIVATE heddle_algorithms heddle_compare heddle_group heddle_lambda
                                     heddle_metrics)
add_library(Heddle::heddle ALIAS heddle)
target_include_directories(heddle PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
                                  PRIVATE src)
target_compile_features(heddle PUBLIC cxx_std_20)
target_link_libraries(heddle PRIVATE Heddle::abi Boost::headers fmt::fmt Threads::Threads
                                     tomlplusplus::tomlplusplus ${CMAKE_DL_LIBS})
target_compile_definitions(heddle PRIVATE BOOST_DLL_USE_STD_FS HEDDLE_VERSION="${PROJECT_VERSION}")
set_target_properties(heddle PROPERTIES
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
# Its threads and its handlers for fork and exit can outlive a dlclose.
target_link_options(heddle PRIVATE "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map"
                                   LINKER:-z,nodelete LINKER:-Bsymbolic-functions)

add_subdirectory(embed)
