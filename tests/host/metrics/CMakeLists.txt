find_package(nlohmann_json 3.11 REQUIRED)

# The recorders are private to libheddle, so the tests link the objects, with those that they use.
set(sources api/enumerations.cpp system/names.cpp system/process.cpp)
list(TRANSFORM sources PREPEND ${PROJECT_SOURCE_DIR}/host/src/)
add_library(host_metrics_system OBJECT ${sources})
target_link_libraries(host_metrics_system PRIVATE heddle_metrics)

heddle_add_test(host_metrics_test
  SOURCES analyser_test.cpp formats_test.cpp meter_test.cpp trace_test.cpp trends_test.cpp
  LIBRARIES heddle_metrics host_metrics_system nlohmann_json::nlohmann_json)
# It replaces the allocator, as a sanitizer does.
if(NOT HEDDLE_SANITIZERS)
  heddle_add_test(host_metrics_allocation_test SOURCES allocation_test.cpp
    LIBRARIES heddle_metrics host_metrics_system)
endif()
