heddle_add_script_test(compatible_symbols symbols.sh)

# Clang leaves some types out of its debugging information.
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  heddle_add_script_test(compatible_layouts layout.sh)
  if(HEDDLE_BUILD_MPI)
    list(JOIN MPI_CXX_INCLUDE_DIRS : mpi_includes)
  endif()
  set_property(TEST compatible_layouts APPEND PROPERTY ENVIRONMENT MPI_INCLUDES=${mpi_includes})
endif()

# Never built: it gives the linter the programs' flags, and the declarations of their embedded kernels.
add_library(linted_programs OBJECT EXCLUDE_FROM_ALL programs/image.cpp programs/particles.cpp
                                                    programs/service.cpp)
set_target_properties(linted_programs PROPERTIES UNITY_BUILD OFF)
target_link_libraries(linted_programs PRIVATE Heddle::heddle)
target_include_directories(linted_programs PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
file(CONFIGURE OUTPUT shaders.hpp CONTENT
     "namespace shaders { heddle::KernelDefinition tone_comp(), blur_comp(), histogram_comp(); }\n")
