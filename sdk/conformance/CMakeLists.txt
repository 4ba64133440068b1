add_executable(heddle_conformance_embedder embed_kernels.cpp)
target_link_libraries(heddle_conformance_embedder PRIVATE ShaderLibraries::ShaderLibraries
                                                          Threads::Threads)
set_target_properties(heddle_conformance_embedder PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

file(GLOB kernels CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/kernels kernels/*.*)
list(TRANSFORM kernels PREPEND kernels/ OUTPUT_VARIABLE kernel_files)
add_custom_command(OUTPUT kernels.inc
  COMMAND heddle_conformance_embedder ${CMAKE_CURRENT_BINARY_DIR}/kernels.inc ${kernels}
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/kernels
  DEPENDS heddle_conformance_embedder ${kernel_files}
  COMMENT "Embedding the conformance suite's kernels"
  VERBATIM)

add_library(heddle_conformance STATIC
  src/batch.cpp src/child.cpp src/compiling.cpp src/probe.cpp src/subject.cpp src/suite.cpp
  src/rules/buffers.cpp src/rules/compiler.cpp src/rules/conventions.cpp src/rules/dispatch.cpp
  src/rules/extensions.cpp src/rules/meaning.cpp src/rules/plugin.cpp src/rules/primitives.cpp
  src/rules/queue.cpp src/rules/reports.cpp src/rules/work.cpp
  ${CMAKE_CURRENT_BINARY_DIR}/kernels.inc)
target_include_directories(heddle_conformance PUBLIC include
                           PRIVATE src ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(heddle_conformance PUBLIC Heddle::abi
                      PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
# The suite spends its time inside the plugin, so optimising it would only slow the build.
target_compile_options(heddle_conformance PRIVATE -O0)
