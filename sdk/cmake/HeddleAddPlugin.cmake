# heddle_add_plugin(<target> SOURCES <file>... [LIBRARIES <target>...] [OUTPUT_DIRECTORY <dir>])
#
# Builds <target>.so, which exports heddle_plugin_entry and nothing else, so that the libraries
# inside it cannot clash with those of the application or of another plugin.
function(heddle_add_plugin target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "OUTPUT_DIRECTORY" "SOURCES;LIBRARIES")
  if(arg_UNPARSED_ARGUMENTS OR NOT arg_SOURCES)
    message(FATAL_ERROR "usage: heddle_add_plugin(<target> SOURCES <file>... "
                        "[LIBRARIES <target>...] [OUTPUT_DIRECTORY <dir>])")
  endif()
  if(NOT arg_OUTPUT_DIRECTORY)
    set(arg_OUTPUT_DIRECTORY "${HEDDLE_PLUGIN_OUTPUT_DIRECTORY}")
  endif()
  set(exports "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/plugin.map")

  add_library(${target} MODULE ${arg_SOURCES})
  # A plugin in C needs neither the C++ wrappers nor a C++ compiler.
  list(FILTER arg_SOURCES EXCLUDE REGEX "[.][ch]$")
  if(arg_SOURCES)
    list(APPEND arg_LIBRARIES Heddle::sdk)
  endif()
  target_link_libraries(${target} PRIVATE ${arg_LIBRARIES} Heddle::abi)
  set_target_properties(${target} PROPERTIES
    PREFIX ""
    C_VISIBILITY_PRESET hidden
    CXX_VISIBILITY_PRESET hidden
    VISIBILITY_INLINES_HIDDEN ON
    LINK_DEPENDS "${exports}")
  if(arg_OUTPUT_DIRECTORY)
    set_target_properties(${target} PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${arg_OUTPUT_DIRECTORY}")
  endif()
  target_link_options(${target} PRIVATE "LINKER:--version-script=${exports}"
                      LINKER:--exclude-libs,ALL LINKER:--gc-sections LINKER:--build-id)
  # A sanitizer's runtime is the application's to bring.
  if(NOT HEDDLE_SANITIZERS AND NOT "${CMAKE_C_FLAGS} ${CMAKE_CXX_FLAGS}" MATCHES "-fsanitize=")
    target_link_options(${target} PRIVATE LINKER:--no-undefined)
  endif()
endfunction()
