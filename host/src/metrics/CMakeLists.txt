find_package(nlohmann_json 3.11 REQUIRED)

add_library(heddle_metrics OBJECT
  analyser.cpp analysis.cpp json.cpp meter.cpp metrics.cpp prometheus.cpp tallies.cpp
  timeline.cpp trace_buffer.cpp trends.cpp)
target_include_directories(heddle_metrics PUBLIC ../../include ..)
target_link_libraries(heddle_metrics PRIVATE fmt::fmt nlohmann_json::nlohmann_json Threads::Threads)
