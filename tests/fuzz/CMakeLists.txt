find_package(SPIRV-Headers REQUIRED)
find_package(tomlplusplus REQUIRED)

# add_fuzzers(<name>... FOLDER <folder> SOURCES <file in it>... LIBRARIES <target>...)
#
# The sources are compiled again, so that the fuzzers' coverage stays out of the product.
function(add_fuzzers)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" FOLDER "SOURCES;LIBRARIES")
  set(subject ${ARGV0}_subject)
  list(TRANSFORM arg_SOURCES PREPEND ${PROJECT_SOURCE_DIR}/${arg_FOLDER}/)
  add_library(${subject} OBJECT ${arg_SOURCES})
  # tools/lint has these sources from their own targets.
  set_target_properties(${subject} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  target_include_directories(${subject} PUBLIC ${PROJECT_SOURCE_DIR}/${arg_FOLDER})
  target_compile_options(${subject} PUBLIC -fsanitize=fuzzer-no-link)
  target_compile_definitions(${subject} PUBLIC _GLIBCXX_ASSERTIONS)
  target_link_libraries(${subject} PUBLIC fmt::fmt ${arg_LIBRARIES})
  foreach(fuzzer IN LISTS arg_UNPARSED_ARGUMENTS)
    add_executable(${fuzzer} ${fuzzer}.cpp)
    target_link_libraries(${fuzzer} PRIVATE ${subject})
    target_link_options(${fuzzer} PRIVATE -fsanitize=fuzzer)
  endforeach()
endfunction()

get_target_property(front_end heddle_shader SOURCES)
add_fuzzers(source_fuzzer spirv_fuzzer
  FOLDER sdk
  SOURCES ${front_end}
  LIBRARIES Heddle::sdk SPIRV-Headers::SPIRV-Headers ShaderLibraries::ShaderLibraries
            Threads::Threads)
# glslang is built without the type information that this check links to.
target_compile_options(source_fuzzer_subject PRIVATE -fno-sanitize=vptr)

add_fuzzers(format_fuzzer FOLDER plugins/cpu/src SOURCES checker/format.cpp LIBRARIES Heddle::sdk)

add_fuzzers(settings_fuzzer
  FOLDER host/src
  SOURCES settings/configuration.cpp settings/configuration_file.cpp settings/selector.cpp
          system/files.cpp system/names.cpp
  LIBRARIES Heddle::heddle tomlplusplus::tomlplusplus)
