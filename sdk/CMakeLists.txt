include(cmake/HeddleAddPlugin.cmake)

add_library(heddle_sdk STATIC src/compiler_calls.cpp src/plugin.cpp src/queue_calls.cpp
                              src/reports.cpp)
add_library(Heddle::sdk ALIAS heddle_sdk)
target_include_directories(heddle_sdk PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_compile_features(heddle_sdk PUBLIC cxx_std_20)
target_link_libraries(heddle_sdk PUBLIC Heddle::abi)

list(APPEND CMAKE_MODULE_PATH ${CMAKE_CURRENT_SOURCE_DIR}/cmake)
find_package(ShaderLibraries REQUIRED)
find_package(SPIRV-Headers REQUIRED)

add_library(heddle_shader STATIC
  src/shader/access.cpp
  src/shader/block_arrays.cpp
  src/shader/compile_hlsl.cpp
  src/shader/compile_source.cpp
  src/shader/compiler_log.cpp
  src/shader/compiler_thread.cpp
  src/shader/fold.cpp
  src/shader/front_end.cpp
  src/shader/isolate.cpp
  src/shader/lexer.cpp
  src/shader/measure.cpp
  src/shader/measure_source.cpp
  src/shader/module.cpp
  src/shader/narrow_capabilities.cpp
  src/shader/number_bindings.cpp
  src/shader/outline.cpp
  src/shader/reflect.cpp
  src/shader/repair.cpp
  src/shader/restore_text.cpp
  src/shader/source_files.cpp
  src/shader/workgroup.cpp)
add_library(Heddle::shader ALIAS heddle_shader)
target_link_libraries(heddle_shader
  PUBLIC Heddle::sdk SPIRV-Headers::SPIRV-Headers
  PRIVATE ShaderLibraries::ShaderLibraries Threads::Threads fmt::fmt)
if(HEDDLE_SANITIZERS)
  # glslang is built without the type information that this check links to.
  set_source_files_properties(src/shader/compile_hlsl.cpp PROPERTIES
    COMPILE_OPTIONS -fno-sanitize=vptr)
endif()
