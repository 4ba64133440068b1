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

# add_fuzzer(<name> <folder> <source>...) compiles the folder's sources again, likewise.
function(add_fuzzer name folder)
  list(TRANSFORM ARGN PREPEND ${PROJECT_SOURCE_DIR}/${folder}/)
  add_library(${name}_subject OBJECT ${ARGN})
  set_target_properties(${name}_subject PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  target_include_directories(${name}_subject PUBLIC ${PROJECT_SOURCE_DIR}/${folder})
  target_compile_options(${name}_subject PUBLIC -fsanitize=fuzzer-no-link)
  target_compile_definitions(${name}_subject PUBLIC _GLIBCXX_ASSERTIONS)
  target_link_libraries(${name}_subject PUBLIC fmt::fmt)
  add_executable(${name} ${name}.cpp)
  target_link_libraries(${name} PRIVATE ${name}_subject)
  target_link_options(${name} PRIVATE -fsanitize=fuzzer)
endfunction()

add_fuzzer(format_fuzzer plugins/cpu/src checker/format.cpp)
target_link_libraries(format_fuzzer_subject PUBLIC Heddle::sdk)

find_package(tomlplusplus REQUIRED)
add_fuzzer(settings_fuzzer host/src settings/configuration.cpp settings/configuration_file.cpp
           settings/selector.cpp system/files.cpp system/names.cpp)
target_link_libraries(settings_fuzzer_subject PUBLIC Heddle::heddle tomlplusplus::tomlplusplus)
