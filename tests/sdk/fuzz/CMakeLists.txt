# The front end is compiled again here, so that the fuzzer's coverage stays out of the plugins.
find_package(SPIRV-Headers REQUIRED)
get_target_property(sources heddle_shader SOURCES)
list(TRANSFORM sources PREPEND ${PROJECT_SOURCE_DIR}/sdk/)
add_library(fuzzed_shader OBJECT ${sources})
# tools/lint has these sources from heddle_shader.
set_target_properties(fuzzed_shader PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
target_compile_options(fuzzed_shader PUBLIC -fsanitize=fuzzer-no-link)
target_compile_definitions(fuzzed_shader PUBLIC _GLIBCXX_ASSERTIONS)
target_link_libraries(fuzzed_shader PUBLIC Heddle::sdk SPIRV-Headers::SPIRV-Headers fmt::fmt
                                    ShaderLibraries::ShaderLibraries Threads::Threads)

foreach(fuzzer source_fuzzer spirv_fuzzer)
  add_executable(${fuzzer} ${fuzzer}.cpp)
  target_link_libraries(${fuzzer} PRIVATE fuzzed_shader)
  target_link_options(${fuzzer} PRIVATE -fsanitize=fuzzer)
endforeach()
