# Who holds which rows, and who gets which device and cores. These call no MPI, and have tests of
# their own.
add_library(heddle_mpi_planning STATIC src/blocks.cpp src/cores.cpp src/device_choice.cpp)
target_include_directories(heddle_mpi_planning PUBLIC src)
target_link_libraries(heddle_mpi_planning PUBLIC Heddle::heddle)

# It sees only libheddle's public headers, as an application does.
add_library(heddle_mpi SHARED
  src/array.cpp src/distributed_buffer.cpp src/exchange.cpp src/job.cpp src/link.cpp src/loop.cpp
  src/session.cpp)
add_library(Heddle::mpi ALIAS heddle_mpi)
target_include_directories(heddle_mpi PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(heddle_mpi PUBLIC Heddle::heddle MPI::MPI_CXX
                                 PRIVATE heddle_mpi_planning fmt::fmt)
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/../exports.map)
set_target_properties(heddle_mpi PROPERTIES
  OUTPUT_NAME heddle-mpi
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}
  LINK_DEPENDS ${exports})
# MPI_Finalize may call it after a dlclose.
target_link_options(heddle_mpi PRIVATE "LINKER:--version-script=${exports}" LINKER:-z,nodelete)
