set(folder ${PROJECT_BINARY_DIR}/lib/heddle-bench)

find_package(Vulkan REQUIRED)
add_library(heddle_peers STATIC
  cuda.cpp native.cpp opencl.cpp shader.cpp vulkan.cpp vulkan_device.cpp)
target_link_libraries(heddle_peers PUBLIC heddle_workloads
  PRIVATE ShaderLibraries::ShaderLibraries Vulkan::Vulkan ${CMAKE_DL_LIBS})
target_include_directories(heddle_peers PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(heddle_peers PRIVATE HEDDLE_PEER_FOLDER="${folder}")
# The time goes on in the drivers.
target_compile_options(heddle_peers PRIVATE -O0)

# The other peers are not built for the sanitizers.
if(HEDDLE_SANITIZERS)
  return()
endif()

set(text "")
foreach(part dialect kernels styles applications)
  file(READ ${part}.simt more)
  string(APPEND text "${more}")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${part}.simt)
endforeach()
file(CONFIGURE OUTPUT all.cu CONTENT "@text@" @ONLY)
file(CONFIGURE OUTPUT all.simt.inc CONTENT "R\"simt(@text@)simt\"\n" @ONLY)

find_package(OpenCL QUIET)
if(OpenCL_FOUND)
  target_link_libraries(heddle_peers PRIVATE OpenCL::OpenCL)
  target_compile_definitions(heddle_peers PRIVATE HEDDLE_HAS_OPENCL=1 CL_TARGET_OPENCL_VERSION=120)
endif()

find_package(CUDAToolkit 12.8 QUIET)
if(CUDAToolkit_FOUND)
  add_custom_command(OUTPUT ${folder}/kernels.ptx
    COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} --ptx --use_fast_math all.cu -o ${folder}/kernels.ptx
    DEPENDS ${CMAKE_CURRENT_BINARY_DIR}/all.cu VERBATIM)
  target_sources(heddle_peers PRIVATE ${folder}/kernels.ptx)
  target_link_libraries(heddle_peers PRIVATE CUDA::cudart_static)
  target_compile_definitions(heddle_peers PRIVATE HEDDLE_HAS_CUDA=1)
endif()

# add_native_peer(<name> <what compiled it> <source>...)
function(add_native_peer name compiler)
  add_library(peer-${name} MODULE ${ARGN})
  target_include_directories(peer-${name} PRIVATE ${PROJECT_SOURCE_DIR}/tools)
  target_link_libraries(peer-${name} PRIVATE OpenMP::OpenMP_CXX)
  target_compile_definitions(peer-${name} PRIVATE HEDDLE_PEER_COMPILER="${compiler}")
  set_target_properties(peer-${name} PROPERTIES
    PREFIX "" OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY ${folder} UNITY_BUILD OFF)
  add_dependencies(heddle_peers peer-${name})
endfunction()

find_package(OpenMP COMPONENTS CXX QUIET)
if(NOT OpenMP_FOUND)
  return()
endif()
find_program(HEDDLE_ISPC ispc)

function(add_native_peers level processor_flag ispc_target)
  add_native_peer(openmp-${level} "${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}"
                  application_loops.cpp loops.cpp style_loops.cpp)
  target_compile_options(peer-openmp-${level} PRIVATE -O3 ${processor_flag} -ffast-math)
  if(NOT HEDDLE_ISPC OR CMAKE_CROSSCOMPILING)
    return()
  endif()
  execute_process(COMMAND ${HEDDLE_ISPC} --version OUTPUT_VARIABLE version)
  string(REGEX MATCH "[0-9]+[.][0-9.]+" version "${version}")
  add_custom_command(OUTPUT spmd-${level}.o
    COMMAND ${HEDDLE_ISPC} -O3 --opt=fast-math --pic --wno-perf --target=${ispc_target}
            ${CMAKE_CURRENT_SOURCE_DIR}/spmd.ispc -o spmd-${level}.o
    DEPENDS spmd.ispc VERBATIM)
  add_native_peer(ispc-${level} "ISPC ${version}" spmd.cpp spmd-${level}.o)
endfunction()

add_native_peers(native "${native_flag}" host)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  add_native_peers(avx2 -march=x86-64-v3 avx2-i32x16)
endif()
