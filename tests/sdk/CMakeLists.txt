heddle_add_test(sdk_test
  SOURCES archive_test.cpp echo_plugin.cpp wrappers_test.cpp
  LIBRARIES Heddle::sdk fmt::fmt)

heddle_add_test(shader_test
  SOURCES shader/description_test.cpp shader/front_end_calls.cpp shader/hlsl_test.cpp
          shader/limits_test.cpp shader/source_test.cpp shader/specialise_test.cpp
          shader/spirv_test.cpp
  LIBRARIES Heddle::shader ShaderLibraries::ShaderLibraries fmt::fmt)
