find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

# The programs load plugins and do not link them, but are of no use without them.
add_custom_target(heddle_plugins)
foreach(plugin heddle-cpu heddle-vulkan)
  if(TARGET ${plugin})
    add_dependencies(heddle_plugins ${plugin})
  endif()
endforeach()

add_subdirectory(cli)
add_subdirectory(bench)
