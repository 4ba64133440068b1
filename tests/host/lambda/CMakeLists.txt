if(NOT TARGET heddle_on_target)
  return()
endif()

heddle_add_test(lambda_test
  SOURCES arguments_test.cpp control_test.cpp numbers_test.cpp print_test.cpp structs_test.cpp
          traps_test.cpp
  LIBRARIES heddle_on_target)

# It runs no code.
if(HEDDLE_SANITIZERS)
  return()
endif()
add_test(NAME lambda_mistakes_do_not_compile_and_say_what_to_write
  COMMAND ${CMAKE_COMMAND} -DCOMPILER=${CMAKE_CXX_COMPILER}
          -DINCLUDE=${PROJECT_SOURCE_DIR}/host/include
          -P ${CMAKE_CURRENT_SOURCE_DIR}/check_mistakes.cmake)
