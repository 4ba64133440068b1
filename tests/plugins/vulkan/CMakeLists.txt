# Choices that depend on the hardware, against tables of real GPUs. These need no driver.
heddle_add_test(vulkan_choices_test
  SOURCES barriers_test.cpp choices_test.cpp device_clock_test.cpp gpus.cpp gpus_test.cpp
  LIBRARIES heddle_vulkan_core)

heddle_add_test(vulkan_device_test
  SOURCES rig.cpp compiler_test.cpp indirect_test.cpp plugin_test.cpp queue_test.cpp
          reuse_test.cpp timestamps_test.cpp
  LIBRARIES heddle_vulkan_core ${CMAKE_DL_LIBS}
  DEPENDS heddle-vulkan)
target_compile_definitions(vulkan_device_test PRIVATE PLUGIN_FILE="$<TARGET_FILE:heddle-vulkan>")
