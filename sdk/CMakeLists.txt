include(cmake/HeddleAddPlugin.cmake)

add_library(heddle_sdk STATIC src/build_id.cpp src/compiler_calls.cpp src/plugin.cpp
                              src/queue_calls.cpp)
add_library(Heddle::sdk ALIAS heddle_sdk)
target_include_directories(heddle_sdk PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_compile_features(heddle_sdk PUBLIC cxx_std_20)
target_link_libraries(heddle_sdk PUBLIC Heddle::abi)
target_link_options(heddle_sdk INTERFACE LINKER:--build-id)
