heddle_add_plugin(bare_plugin SOURCES bare_plugin.cpp OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
