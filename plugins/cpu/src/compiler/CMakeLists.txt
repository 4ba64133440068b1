add_library(heddle_cpu_ir STATIC
  ir/algebra.cpp
  ir/builder.cpp
  ir/facts.cpp
  ir/function.cpp
  ir/op.cpp
  ir/print.cpp
  ir/rewriter.cpp
  ir/verify.cpp)
target_include_directories(heddle_cpu_ir PUBLIC ..)
target_link_libraries(heddle_cpu_ir PUBLIC Heddle::shader fmt::fmt)

add_subdirectory(read)
