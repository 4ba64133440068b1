heddle_add_plugin(bare_plugin SOURCES bare_plugin.cpp OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

heddle_add_test(sdk_test
  SOURCES archive_test.cpp echo_plugin.cpp plugin_file_test.cpp wrappers_test.cpp
  LIBRARIES Heddle::sdk fmt::fmt ${CMAKE_DL_LIBS}
  DEPENDS bare_plugin)
target_compile_definitions(sdk_test PRIVATE BARE_PLUGIN="$<TARGET_FILE:bare_plugin>"
                                            NM="${CMAKE_NM}")

heddle_add_test(shader_test
  SOURCES shader/description_test.cpp shader/front_end_calls.cpp shader/hlsl_test.cpp
          shader/limits_test.cpp shader/source_test.cpp shader/specialise_test.cpp
          shader/spirv_test.cpp
  LIBRARIES Heddle::shader ShaderLibraries::ShaderLibraries fmt::fmt)

option(HEDDLE_BUILD_FUZZERS "Build the libFuzzer targets, which need Clang" OFF)
if(HEDDLE_BUILD_FUZZERS)
  add_subdirectory(fuzz)
endif()
