# The library does not export its balancer.
heddle_add_test(group_test
  SOURCES balancer_test.cpp placement_test.cpp results_test.cpp
          ${PROJECT_SOURCE_DIR}/host/src/group/balancer.cpp
  LIBRARIES host_fixture DEPENDS heddle-cpu heddle-vulkan)
target_include_directories(group_test PRIVATE ${PROJECT_SOURCE_DIR}/host/src)
