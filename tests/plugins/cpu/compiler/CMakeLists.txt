heddle_add_test(cpu_compiler_test
  SOURCES emitted_code_test.cpp kernel_text.cpp passes_test.cpp tuning_test.cpp
  LIBRARIES heddle_cpu_compiler)
