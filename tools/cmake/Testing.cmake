find_package(GTest REQUIRED)

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)

# CTest runs this as it starts, so that no test sees the user's kernel cache or an earlier run's.
set(HEDDLE_TEST_PROLOGUE ${PROJECT_BINARY_DIR}/tests/Prologue.cmake)
file(CONFIGURE OUTPUT ${HEDDLE_TEST_PROLOGUE} @ONLY CONTENT [[
set(ENV{HEDDLE_CACHE_DIR} "@PROJECT_BINARY_DIR@/tests/kernel-cache")
file(REMOVE_RECURSE "@PROJECT_BINARY_DIR@/tests/kernel-cache")
]])
set_property(DIRECTORY PROPERTY TEST_INCLUDE_FILES ${HEDDLE_TEST_PROLOGUE})

# Clang saves seconds on each test by reading GoogleTest only once. GCC saves next to nothing.
if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  file(CONFIGURE OUTPUT headers.cpp CONTENT "")
  add_executable(test_headers ${CMAKE_CURRENT_BINARY_DIR}/headers.cpp)
  target_link_libraries(test_headers PRIVATE GTest::gmock GTest::gtest_main)
  target_compile_options(test_headers PRIVATE -O0)
  target_precompile_headers(test_headers PRIVATE
    <algorithm> <chrono> <filesystem> <future> <ranges> <gmock/gmock.h>)
endif()

# heddle_add_test(<name> SOURCES <file>... [LIBRARIES <target>...] [DEPENDS <target>...])
#
# One GoogleTest program, run by CTest as one test: a process for each case would spend most of its
# time starting Shaderc and the Vulkan driver.
function(heddle_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES;DEPENDS")
  add_executable(${name} ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE ${arg_LIBRARIES} GTest::gmock GTest::gtest_main)
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  # Optimising GoogleTest's macros triples the time to build them.
  target_compile_options(${name} PRIVATE -O0)
  if(TARGET test_headers)
    target_precompile_headers(${name} REUSE_FROM test_headers)
  endif()
  if(arg_DEPENDS)
    add_dependencies(${name} ${arg_DEPENDS})
  endif()
  # CTest can be started in this folder too.
  set_property(DIRECTORY PROPERTY TEST_INCLUDE_FILES ${HEDDLE_TEST_PROLOGUE})
  add_test(NAME ${name} COMMAND ${name} --gtest_brief=1)
endfunction()

# Where tests/docs writes the manual's samples.
set(HEDDLE_SAMPLES ${PROJECT_BINARY_DIR}/tests/samples)

# heddle_add_script_test(<name> <script>), for a script that starts with tests/script.sh.
function(heddle_add_script_test name script)
  add_test(NAME ${name} COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/${script})
  set_property(TEST ${name} PROPERTY ENVIRONMENT
    SOURCE=${PROJECT_SOURCE_DIR} BUILD=${PROJECT_BINARY_DIR} SAMPLES=${HEDDLE_SAMPLES}
    CC=${CMAKE_C_COMPILER} CXX=${CMAKE_CXX_COMPILER})
endfunction()
