# It sees only the public headers, as an application does.
add_library(heddle_algorithms OBJECT algorithms.cpp portable.cpp)
target_include_directories(heddle_algorithms PRIVATE ../../include ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(heddle_algorithms PRIVATE Heddle::abi fmt::fmt)

# Each kernel becomes a string literal, to #include.
foreach(kernel combine compact sort)
  file(READ ${kernel}.glsl text)
  file(CONFIGURE OUTPUT ${kernel}.glsl.inc CONTENT "R\"glsl(@text@)glsl\"\n" @ONLY)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${kernel}.glsl)
endforeach()
