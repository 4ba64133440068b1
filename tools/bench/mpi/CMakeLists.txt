add_executable(heddle_mpi_bench main.cpp)
target_include_directories(heddle_mpi_bench
  PRIVATE ${PROJECT_SOURCE_DIR}/tools ${PROJECT_SOURCE_DIR}/host/examples)
target_link_libraries(heddle_mpi_bench PRIVATE Heddle::mpi)
set_target_properties(heddle_mpi_bench PROPERTIES OUTPUT_NAME heddle-mpi-bench)
add_dependencies(heddle_mpi_bench heddle-cpu)
