# LLVM is linked for this architecture alone. The passes are the same on all, and their tests use
# the widths of the x86 strategies.
set(sources kernel_text.cpp neon_code_test.cpp)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  list(APPEND sources emitted_code_test.cpp passes_test.cpp tuning_test.cpp)
endif()
heddle_add_test(cpu_compiler_test SOURCES ${sources} LIBRARIES heddle_cpu_compiler)
