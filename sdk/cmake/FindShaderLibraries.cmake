# ShaderLibraries::ShaderLibraries: Shaderc, glslang, SPIRV-Tools and SPIRV-Cross, linked statically.
#
# Debian 12's libshaderc.so has undefined symbols, and its libshaderc_combined.a holds Shaderc alone,
# so the libraries under it are named here, in link order.

set(shader_libraries "")
set(shader_variables ShaderLibraries_INCLUDE_DIR)
find_path(ShaderLibraries_INCLUDE_DIR shaderc/shaderc.h)
foreach(name shaderc_combined glslang MachineIndependent OSDependent GenericCodeGen OGLCompiler
             glslang-default-resource-limits SPIRV SPIRV-Tools-opt SPIRV-Tools spirv-cross-core)
  find_library(ShaderLibraries_${name} NAMES lib${name}.a)
  list(APPEND shader_variables ShaderLibraries_${name})
  list(APPEND shader_libraries ${ShaderLibraries_${name}})
endforeach()

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(ShaderLibraries REQUIRED_VARS ${shader_variables})

if(ShaderLibraries_FOUND AND NOT TARGET ShaderLibraries::ShaderLibraries)
  add_library(ShaderLibraries::ShaderLibraries INTERFACE IMPORTED GLOBAL)
  target_include_directories(ShaderLibraries::ShaderLibraries
                             INTERFACE ${ShaderLibraries_INCLUDE_DIR})
  target_link_libraries(ShaderLibraries::ShaderLibraries INTERFACE ${shader_libraries})
endif()
