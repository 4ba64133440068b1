# Compiles mistakes.txt, and checks that each "// Says:" in it is among the errors.
set(source ${CMAKE_CURRENT_LIST_DIR}/mistakes.txt)
execute_process(COMMAND ${COMPILER} -std=c++20 -fsyntax-only -I${INCLUDE} -x c++ ${source}
                ERROR_VARIABLE output)
file(STRINGS ${source} lines REGEX "// Says: ")
if(NOT lines)
  message(FATAL_ERROR "${source} expects nothing")
endif()
foreach(line IN LISTS lines)
  string(REGEX REPLACE ".*// Says: " "" advice "${line}")
  if(NOT output MATCHES "error: [^\n]*${advice}")
    message(FATAL_ERROR "No error says '${advice}':\n${output}")
  endif()
endforeach()
