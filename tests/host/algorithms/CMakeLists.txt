if(NOT TARGET heddle_on_target)
  return()
endif()

heddle_add_test(algorithms_test SOURCES combine_test.cpp rearrange_test.cpp
                LIBRARIES heddle_on_target)

if(TARGET heddle-cpu)
  find_package(xsimd REQUIRED)
  heddle_add_test(native_test SOURCES native_test.cpp LIBRARIES heddle_on_target)
  target_include_directories(native_test SYSTEM PRIVATE ${xsimd_INCLUDE_DIRS})
endif()
