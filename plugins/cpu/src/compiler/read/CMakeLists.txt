add_library(heddle_cpu_reader STATIC
  access.cpp
  access_checks.cpp
  arithmetic.cpp
  atomics.cpp
  barriers.cpp
  built_ins.cpp
  checks.cpp
  composites.cpp
  context.cpp
  control_flow.cpp
  extended.cpp
  glsl_components.cpp
  glsl_vectors.cpp
  linear_algebra.cpp
  memory.cpp
  module.cpp
  number.cpp
  probing.cpp
  read.cpp
  result_uses.cpp
  source_lines.cpp
  subgroups.cpp
  types.cpp
  usage.cpp
  variables.cpp
  vendors.cpp)
target_link_libraries(heddle_cpu_reader PUBLIC heddle_cpu_ir PRIVATE ShaderLibraries::ShaderLibraries)
