# Apart from the tests, so that it is optimised.
add_library(cpu_maths_sweep STATIC sweep.cpp)
target_link_libraries(cpu_maths_sweep PUBLIC heddle_cpu_maths heddle_cpu_runtime)

function(add_caller lanes)
  add_library(cpu_maths_caller_${lanes} OBJECT caller.cpp)
  target_compile_options(cpu_maths_caller_${lanes} PRIVATE -DLANES=${lanes} ${ARGN})
  target_link_libraries(cpu_maths_sweep PRIVATE cpu_maths_caller_${lanes})
endfunction()
add_caller(1)
add_caller(4)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  add_caller(8 -mavx2)
  add_caller(16 -mavx512f)
endif()

heddle_add_test(cpu_maths_test SOURCES accuracy_test.cpp LIBRARIES cpu_maths_sweep fmt::fmt)
# Sanitized, the functions are many times slower, and give the same results.
if(HEDDLE_SANITIZERS)
  set_tests_properties(cpu_maths_test PROPERTIES ENVIRONMENT HEDDLE_MATHS_STRIDE=65521)
endif()

get_target_property(objects heddle_cpu_maths HEDDLE_VARIANT_OBJECTS)
if(objects)
  add_test(NAME cpu_maths_objects_keep_their_code_to_themselves
    COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM} "-DOBJECTS=${objects}"
            -P ${CMAKE_CURRENT_SOURCE_DIR}/check_symbols.cmake)
endif()
