find_package(PkgConfig REQUIRED)
pkg_check_modules(stb REQUIRED IMPORTED_TARGET stb)
find_package(ZLIB REQUIRED)

# What --arg reads and what --print and --save write.
add_library(heddle_data STATIC
  data/file.cpp data/layout.cpp data/npy.cpp data/number.cpp data/pack.cpp data/png.cpp
  data/unpack.cpp data/value.cpp data/views.cpp)
target_include_directories(heddle_data PUBLIC ${PROJECT_SOURCE_DIR}/tools)
target_link_libraries(heddle_data PUBLIC heddle fmt::fmt ZLIB::ZLIB PRIVATE PkgConfig::stb)

add_executable(heddle_cli
  cache.cpp command_line.cpp compare.cpp config.cpp conform.cpp devices.cpp host_rules.cpp
  inspect.cpp json.cpp kernel_arguments.cpp main.cpp options.cpp outputs.cpp run.cpp watchdog.cpp)
target_link_libraries(heddle_cli PRIVATE heddle_conformance heddle_data CLI11::CLI11
                                         nlohmann_json::nlohmann_json Threads::Threads)
set_target_properties(heddle_cli PROPERTIES OUTPUT_NAME heddle)
add_dependencies(heddle_cli heddle_plugins)
# Optimising CLI11 doubles the time to build it, for code that runs once.
set_source_files_properties(command_line.cpp PROPERTIES COMPILE_OPTIONS -O0)

if(HEDDLE_BUILD_FUZZERS)
  add_subdirectory(fuzz)
endif()
