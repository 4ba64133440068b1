add_library(heddle_sdk INTERFACE)
add_library(Heddle::sdk ALIAS heddle_sdk)
target_include_directories(heddle_sdk INTERFACE
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(heddle_sdk INTERFACE Heddle::abi)
