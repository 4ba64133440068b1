add_executable(saxpy_example ${PROJECT_SOURCE_DIR}/host/examples/saxpy.cpp)
target_link_libraries(saxpy_example PRIVATE Heddle::heddle)
