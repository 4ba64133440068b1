set(folder ${PROJECT_SOURCE_DIR}/host/examples)

# add_example(<name> [SAYS <regular expression>] [ARGUMENTS <word>...] [LIBRARIES <target>...])
#
# Runs it on each backend. With nothing to say, its exit status decides.
function(add_example name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "SAYS" "ARGUMENTS;LIBRARIES")
  add_executable(${name}_example ${folder}/${name}.cpp)
  target_link_libraries(${name}_example PRIVATE Heddle::heddle ${arg_LIBRARIES})
  target_compile_options(${name}_example PRIVATE -O0)
  add_dependencies(${name}_example heddle_plugins)
  foreach(backend cpu vulkan)
    if(NOT TARGET heddle-${backend})
      continue()
    endif()
    add_test(NAME ${name}_example_${backend} COMMAND ${name}_example ${arg_ARGUMENTS} ${backend}
             WORKING_DIRECTORY ${folder})
    set_tests_properties(${name}_example_${backend} PROPERTIES PASS_REGULAR_EXPRESSION "${arg_SAYS}")
  endforeach()
endfunction()

set_property(DIRECTORY PROPERTY TEST_INCLUDE_FILES ${HEDDLE_TEST_PROLOGUE})
add_example(saxpy SAYS "was 1999 and the sum is now 1999000[.]")

# The sanitizers see all that these do in the other tests.
if(HEDDLE_SANITIZERS)
  return()
endif()

find_package(Boost 1.77 REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(stb REQUIRED IMPORTED_TARGET stb)
add_example(conjugate_gradient)
set(heat_says "kept 1000 thousandths of its heat, and is at most 99 degrees")
add_example(heat SAYS "${heat_says}"
            ARGUMENTS ${CMAKE_CURRENT_BINARY_DIR}/heat.png LIBRARIES PkgConfig::stb)
if(TARGET heddle-cpu AND TARGET heddle-vulkan)
  add_test(NAME heat_example_group COMMAND heat_example heat_group.png cpu vulkan)
  set_tests_properties(heat_example_group PROPERTIES PASS_REGULAR_EXPRESSION "${heat_says}")
endif()
add_example(particles SAYS "^5000 particles are still bouncing, in order")
add_example(pipeline SAYS "are 0 1 2 3 4 5 6 7 8 9 10 11[.]" LIBRARIES Boost::headers)
