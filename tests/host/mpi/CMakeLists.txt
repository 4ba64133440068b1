find_package(PkgConfig REQUIRED)
pkg_check_modules(stb REQUIRED IMPORTED_TARGET stb)
set_property(DIRECTORY PROPERTY TEST_INCLUDE_FILES ${HEDDLE_TEST_PROLOGUE})
set(examples ${PROJECT_SOURCE_DIR}/host/examples)
add_compile_options(-O0)

add_executable(mpi_test
  buffer_test.cpp endings.cpp heat_test.cpp job_test.cpp main.cpp planning_test.cpp)
target_include_directories(mpi_test PRIVATE ${PROJECT_SOURCE_DIR}/tests ${examples})
target_link_libraries(mpi_test PRIVATE Heddle::mpi heddle_mpi_planning GTest::gmock)
if(TARGET heddle-vulkan)
  target_compile_definitions(mpi_test PRIVATE HEDDLE_HAS_VULKAN)
endif()
add_dependencies(mpi_test heddle_plugins)

add_executable(heat_mpi_example ${examples}/heat_mpi.cpp)
target_link_libraries(heat_mpi_example PRIVATE Heddle::mpi PkgConfig::stb)
add_dependencies(heat_mpi_example heddle_plugins)

# Open MPI may run as root and on too few cores. It stays on this machine, and probes no network,
# display or GPU. A container may forbid one process to read another's memory.
set(environment
  OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
  OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_hwloc_base_binding_policy=none
  OMPI_MCA_mpi_yield_when_idle=1
  OMPI_MCA_plm=isolated OMPI_MCA_oob_tcp_if_include=lo OMPI_MCA_pml=ob1 OMPI_MCA_osc=sm
  OMPI_MCA_btl=self,vader OMPI_MCA_btl_vader_single_copy_mechanism=none
  HWLOC_COMPONENTS=-gl,-opencl)

# add_mpi_test(<name> <ranks> [FAILS_WITH <regular expression>] [SAYS <regular expression>]
#              COMMAND <target> <word>...)
function(add_mpi_test name ranks)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "FAILS_WITH;SAYS" "COMMAND")
  list(POP_FRONT arg_COMMAND program)
  set(command ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} ${MPIEXEC_PREFLAGS}
              $<TARGET_FILE:${program}> ${arg_COMMAND})
  if(arg_FAILS_WITH)
    # CTest looks at the output or at the status, never at both.
    list(PREPEND command sh -c "\"$@\" 2>&1 || echo The job failed." sh)
    set(arg_SAYS "${arg_FAILS_WITH}.*The job failed[.]")
  endif()
  add_test(NAME ${name} COMMAND ${command})
  # Jobs that start together race to make a shared folder.
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${name}.tmp)
  file(MAKE_DIRECTORY ${folder})
  set_tests_properties(${name} PROPERTIES
    LABELS mpi TIMEOUT 120 PASS_REGULAR_EXPRESSION "${arg_SAYS}"
    ENVIRONMENT "${environment};OMPI_MCA_orte_tmpdir_base=${folder}")
endfunction()

add_mpi_test(mpi_ranks_1 1 COMMAND mpi_test --gtest_filter=*Heat*:Planning.*)
add_mpi_test(mpi_ranks_2 2 COMMAND mpi_test --gtest_filter=Heat.*)
add_mpi_test(mpi_ranks_3 3 COMMAND mpi_test --gtest_filter=Heat*:Jobs.*)
add_mpi_test(mpi_ranks_4 4 COMMAND mpi_test --gtest_filter=Heat.*:Distributed.*)

add_mpi_test(mpi_heat_example 3 COMMAND heat_mpi_example heat.png cpu
             SAYS "kept 1000 thousandths of its heat, and is at most 99 degrees")
add_mpi_test(mpi_benchmark 2 COMMAND heddle_mpi_bench 61 40 1 SAYS "speed of the ranks")

function(add_ending name message)
  add_mpi_test(mpi_ends_on_${name} 2 COMMAND mpi_test ending ${name} FAILS_WITH "${message}")
endfunction()
add_ending(missing_device "rank 1 of 2: no device matches 'abacus'")
add_ending(compile_error "rank 1 of 2: kernel 'too wide'")
add_ending(kernel_failure "rank 1 of 2: [^\n]*kernel 'picky'.*row 7 is cursed")
add_ending(exception_in_run "rank 1 of 2: the disk is full")
add_ending(exception_before_finalize "caught: the disk is full")
add_ending(exception_past_finalize "caught: the disk is full")
add_ending(exception_while_others_are_stuck "caught: the disk is full.*have not followed")
add_ending(early_return "rank 1 has left the job early")
add_mpi_test(mpi_ends_on_early_return_while_another_is_stuck 3
             COMMAND mpi_test ending early_return_while_another_is_stuck
             FAILS_WITH "rank 1 has left the job early.*have not followed")

if(HEDDLE_INSTALL AND HEDDLE_BUILD_VULKAN AND NOT HEDDLE_SANITIZERS)
  heddle_add_script_test(package_mpi package.sh)
  set_property(TEST package_mpi APPEND PROPERTY ENVIRONMENT ${environment})
  set_tests_properties(package_mpi PROPERTIES LABELS mpi)
endif()
