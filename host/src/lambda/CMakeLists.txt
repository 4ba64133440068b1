# It sees only the public headers, as an application does.
add_library(heddle_lambda OBJECT
  glsl_functions.cpp glsl_types.cpp glsl_writer.cpp loop.cpp placement.cpp print.cpp trace.cpp
  window.cpp)
target_include_directories(heddle_lambda PRIVATE ../../include)
target_link_libraries(heddle_lambda PRIVATE fmt::fmt)
