add_library(heddle_abi INTERFACE)
add_library(Heddle::abi ALIAS heddle_abi)
target_include_directories(heddle_abi INTERFACE
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
