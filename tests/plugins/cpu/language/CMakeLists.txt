if(NOT TARGET heddle-cpu OR NOT TARGET heddle_on_target)
  return()
endif()

heddle_add_test(cpu_language_test
  SOURCES control_flow_test.cpp floats_test.cpp integers_test.cpp language.cpp matrices_test.cpp
          ranges_test.cpp storage_test.cpp subgroups_test.cpp
  LIBRARIES heddle_on_target ShaderLibraries::ShaderLibraries fmt::fmt)
