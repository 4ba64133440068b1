# heddle_embed_kernels(<target> FILES <file>... [NAME <identifier>] [ENTRY_POINT <name>]
#                      [INCLUDE_DIRECTORIES <folder>...] [CHECK_DEFINES <name>[=<value>]...]
#                      [PLUGINS <file>...])
#
# Checks the kernel files at build time, and puts them and their includes into <target>, whose
# sources can then include "<NAME>.hpp". With the default NAME, blur.comp becomes
#
#     heddle::KernelDefinition kernels::blur_comp();
function(heddle_embed_kernels target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "NAME;ENTRY_POINT"
                        "FILES;INCLUDE_DIRECTORIES;CHECK_DEFINES;PLUGINS")
  if(arg_UNPARSED_ARGUMENTS OR NOT arg_FILES)
    message(FATAL_ERROR "usage: heddle_embed_kernels(<target> FILES <file>... [NAME <identifier>] "
                        "[ENTRY_POINT <name>] [INCLUDE_DIRECTORIES <folder>...] "
                        "[CHECK_DEFINES <name>[=<value>]...] [PLUGINS <file>...])")
  endif()
  if(NOT DEFINED arg_NAME)
    set(arg_NAME kernels)
  elseif(NOT arg_NAME MATCHES "^[A-Za-z_][A-Za-z0-9_]*$")
    message(FATAL_ERROR "heddle_embed_kernels: the NAME '${arg_NAME}' is not a C++ identifier")
  endif()

  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${target}_embedded")
  set(stem "${folder}/${arg_NAME}")
  file(MAKE_DIRECTORY "${folder}")
  list(TRANSFORM arg_FILES PREPEND "file=" OUTPUT_VARIABLE settings)
  foreach(kind ENTRY_POINT INCLUDE_DIRECTORIES CHECK_DEFINES PLUGINS)
    string(TOLOWER ${kind} key)
    list(TRANSFORM arg_${kind} PREPEND "${key}=" OUTPUT_VARIABLE more)
    list(APPEND settings ${more})
  endforeach()
  # As a dependency, a file can be the output of another command.
  set(files "")
  foreach(file IN LISTS arg_FILES)
    cmake_path(ABSOLUTE_PATH file)
    list(APPEND files "${file}")
  endforeach()

  add_custom_command(OUTPUT "${stem}.cpp" "${stem}.hpp"
    COMMAND ${CMAKE_CROSSCOMPILING_EMULATOR} $<TARGET_FILE:Heddle::embed> "${stem}"
            "plugins=$<TARGET_FILE_DIR:Heddle::heddle>/heddle" ${settings}
    DEPENDS Heddle::embed ${files} ${arg_PLUGINS}
    DEPFILE "${stem}.d"
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
    COMMENT "Checking and embedding the kernels of ${target}"
    VERBATIM)
  target_sources(${target} PRIVATE "${stem}.cpp" "${stem}.hpp")
  target_include_directories(${target} PRIVATE "${folder}")
endfunction()
