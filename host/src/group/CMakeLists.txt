# It sees only the public headers, as an application does.
add_library(heddle_group OBJECT
  balancer.cpp group.cpp group_kernel.cpp group_loop.cpp split_array.cpp split_buffer.cpp)
target_include_directories(heddle_group PRIVATE ../../include)
target_link_libraries(heddle_group PRIVATE fmt::fmt)
