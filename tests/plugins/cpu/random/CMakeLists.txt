add_library(random_kernels STATIC
  arithmetic.cpp control_flow.cpp evaluate.cpp expressions.cpp generate.cpp launch.cpp phases.cpp
  print.cpp shrink.cpp statements.cpp trial.cpp)
target_link_libraries(random_kernels PUBLIC Heddle::sdk
                                     PRIVATE ShaderLibraries::ShaderLibraries fmt::fmt)
# Only the evaluator runs for long enough to repay optimising.
set_source_files_properties(control_flow.cpp expressions.cpp generate.cpp launch.cpp phases.cpp
                            print.cpp shrink.cpp statements.cpp trial.cpp
                            PROPERTIES COMPILE_OPTIONS -O0)

heddle_add_test(random_generator_test SOURCES generator_test.cpp LIBRARIES random_kernels)

heddle_add_test(random_cpu_test SOURCES cpu_test.cpp LIBRARIES random_kernels heddle_cpu_device)

if(HEDDLE_BUILD_VULKAN)
  heddle_add_test(random_lavapipe_test SOURCES lavapipe_test.cpp
                  LIBRARIES random_kernels heddle_vulkan_core)
endif()
