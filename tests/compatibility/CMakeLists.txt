heddle_add_script_test(compatible_symbols symbols.sh)

# Never built: it gives the linter the programs' flags, and the declarations of their embedded kernels.
add_library(linted_programs OBJECT EXCLUDE_FROM_ALL programs/image.cpp programs/particles.cpp
                                                    programs/service.cpp)
set_target_properties(linted_programs PROPERTIES UNITY_BUILD OFF)
target_link_libraries(linted_programs PRIVATE Heddle::heddle)
target_include_directories(linted_programs PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
file(CONFIGURE OUTPUT shaders.hpp CONTENT
     "namespace shaders { heddle::KernelDefinition tone_comp(), blur_comp(), histogram_comp(); }\n")
