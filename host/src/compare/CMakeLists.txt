# It sees only the public headers, as an application does.
add_library(heddle_compare OBJECT
  compare.cpp differences.cpp inputs.cpp message.cpp results.cpp subjects.cpp)
target_include_directories(heddle_compare PRIVATE ../../include)
target_link_libraries(heddle_compare PRIVATE Heddle::abi fmt::fmt)
