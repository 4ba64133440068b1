# Only its headers are used: the loader is opened at run time.
find_package(Vulkan 1.3.239 REQUIRED)

add_library(heddle_vulkan_core STATIC
  src/compiler/bindings.cpp
  src/compiler/compile.cpp
  src/compiler/count_guard.cpp
  src/compiler/editor.cpp
  src/compiler/launch_block.cpp
  src/compiler/requirements.cpp
  src/compiler/semantics.cpp
  src/compiler/subgroups.cpp
  src/compiler/variant.cpp
  src/device.cpp
  src/driver/adapter.cpp
  src/driver/context.cpp
  src/driver/instance.cpp
  src/kernel.cpp
  src/memory/allocator.cpp
  src/memory/buffer.cpp
  src/memory/placement.cpp
  src/queue/barriers.cpp
  src/queue/batch.cpp
  src/queue/device_clock.cpp
  src/queue/queue.cpp
  src/queue/recorder.cpp
  src/queue/timestamps.cpp
  src/queue/transient.cpp)
target_include_directories(heddle_vulkan_core PUBLIC src)
target_compile_definitions(heddle_vulkan_core PUBLIC VK_NO_PROTOTYPES SPV_ENABLE_UTILITY_CODE)
target_link_libraries(heddle_vulkan_core
  PUBLIC Heddle::sdk Heddle::shader Vulkan::Headers fmt::fmt
  PRIVATE Threads::Threads ${CMAKE_DL_LIBS})

heddle_add_plugin(heddle-vulkan SOURCES src/plugin.cpp LIBRARIES heddle_vulkan_core)
target_compile_definitions(heddle-vulkan PRIVATE HEDDLE_VERSION="${PROJECT_VERSION}")
