# Only the evaluator runs for long enough to repay optimising.
add_library(random_evaluator OBJECT arithmetic.cpp evaluate.cpp)
target_link_libraries(random_evaluator PRIVATE Heddle::sdk fmt::fmt)

add_library(random_kernels STATIC
  control_flow.cpp expressions.cpp generate.cpp launch.cpp phases.cpp print.cpp shrink.cpp
  statements.cpp trial.cpp)
target_link_libraries(random_kernels
  PUBLIC Heddle::sdk
  PRIVATE random_evaluator ShaderLibraries::ShaderLibraries fmt::fmt)
target_compile_options(random_kernels PRIVATE -O0)

heddle_add_test(random_generator_test SOURCES generator_test.cpp LIBRARIES random_kernels)

heddle_add_test(random_cpu_test SOURCES cpu_test.cpp LIBRARIES random_kernels heddle_cpu_device)
# In two halves, to use two cores. A sanitized compiler is several times slower, so it gets fewer.
add_test(NAME random_cpu_test_2 COMMAND random_cpu_test --gtest_brief=1)
if(HEDDLE_SANITIZERS)
  set(first_seeds 0-9)
  set(second_seeds 10-19)
else()
  set(first_seeds 0-99)
  set(second_seeds 100-199)
endif()
set_tests_properties(random_cpu_test PROPERTIES ENVIRONMENT HEDDLE_RANDOM_SEEDS=${first_seeds})
set_tests_properties(random_cpu_test_2 PROPERTIES ENVIRONMENT HEDDLE_RANDOM_SEEDS=${second_seeds})

if(HEDDLE_BUILD_VULKAN)
  heddle_add_test(random_lavapipe_test SOURCES lavapipe_test.cpp
                  LIBRARIES random_kernels heddle_vulkan_core)
endif()
