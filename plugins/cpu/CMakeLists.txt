find_package(StaticLLVM REQUIRED)

add_subdirectory(src/compiler)
add_subdirectory(src/maths)

add_library(heddle_cpu_runtime STATIC
  src/runtime/batch.cpp
  src/runtime/job.cpp
  src/runtime/kernel.cpp
  src/runtime/library_calls.cpp
  src/runtime/linked_object.cpp
  src/runtime/machine.cpp
  src/runtime/memory.cpp
  src/runtime/native_kernel.cpp
  src/runtime/queue.cpp
  src/runtime/settings.cpp
  src/runtime/thread_pool.cpp)
target_include_directories(heddle_cpu_runtime PUBLIC src)
target_link_libraries(heddle_cpu_runtime
  PUBLIC Heddle::sdk Threads::Threads
  PRIVATE heddle_cpu_maths StaticLLVM::StaticLLVM)

find_package(xsimd REQUIRED)
add_library(heddle_cpu_primitives STATIC
  src/primitives/combine.cpp src/primitives/primitives.cpp src/primitives/rearrange.cpp)
target_link_libraries(heddle_cpu_primitives PUBLIC heddle_cpu_runtime)
# The target of Debian's xsimd links to a library that does not exist.
target_include_directories(heddle_cpu_primitives SYSTEM PRIVATE ${xsimd_INCLUDE_DIRS})

add_library(heddle_cpu_checker STATIC
  src/checker/barriers.cpp
  src/checker/findings.cpp
  src/checker/format.cpp
  src/checker/printout.cpp
  src/checker/probed_kernel.cpp
  src/checker/races.cpp
  src/checker/shadow.cpp
  src/checker/table.cpp)
target_link_libraries(heddle_cpu_checker PUBLIC heddle_cpu_runtime PRIVATE fmt::fmt)

add_library(heddle_cpu_device STATIC src/device.cpp)
target_link_libraries(heddle_cpu_device
  PUBLIC heddle_cpu_runtime
  PRIVATE heddle_cpu_checker heddle_cpu_compiler heddle_cpu_primitives
          StaticLLVM::StaticLLVM fmt::fmt)

heddle_add_plugin(heddle-cpu SOURCES src/plugin.cpp LIBRARIES heddle_cpu_device)
target_compile_definitions(heddle-cpu PRIVATE HEDDLE_VERSION="${PROJECT_VERSION}")
