if(NOT TARGET heddle_test_targets)
  return()
endif()

add_library(heddle_on_target OBJECT on_target.cpp)
target_link_libraries(heddle_on_target PUBLIC heddle heddle_test_targets GTest::gmock)
target_compile_options(heddle_on_target PRIVATE -O0)

heddle_add_test(benchmark_kernels_test
  SOURCES benchmark_kernels_test.cpp
  LIBRARIES heddle_on_target heddle_workloads)

heddle_add_test(kernel_meaning_test
  SOURCES arithmetic_test.cpp launch_test.cpp memory_test.cpp source_meaning_test.cpp
  LIBRARIES heddle_on_target)

if(HEDDLE_BUILD_CPU)
  heddle_add_test(checking_test
    SOURCES checking/benchmark_kernels_test.cpp checking/checked.cpp checking/faults_test.cpp
            checking/printing_test.cpp checking/races_test.cpp
    LIBRARIES heddle_on_target heddle_workloads)
endif()
