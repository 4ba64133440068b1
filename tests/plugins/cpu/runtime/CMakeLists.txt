find_package(StaticLLVM REQUIRED)

heddle_add_test(cpu_runtime_test
  SOURCES extensions_test.cpp linking_test.cpp machine_test.cpp objects.cpp queue_test.cpp rig.cpp
          threads_test.cpp
  LIBRARIES heddle_cpu_runtime StaticLLVM::StaticLLVM fmt::fmt)

heddle_add_test(cpu_device_test
  SOURCES device_test.cpp objects.cpp
  LIBRARIES heddle_cpu_device StaticLLVM::StaticLLVM ${CMAKE_DL_LIBS}
  DEPENDS heddle-cpu)
target_compile_definitions(cpu_device_test PRIVATE PLUGIN_FILE="$<TARGET_FILE:heddle-cpu>")
