# Programs written against Heddle 1.0. Every later release must build and run them unchanged.
cmake_minimum_required(VERSION 3.25)
project(HeddlePrograms CXX)

find_package(Heddle 1.0 REQUIRED)
find_package(Boost 1.77 REQUIRED CONFIG)
enable_testing()

foreach(program image particles service)
  add_executable(${program} ${program}.cpp)
  target_link_libraries(${program} PRIVATE Heddle::heddle)
  target_compile_options(${program} PRIVATE -Wall -Wextra -Wconversion -Werror)
  foreach(device cpu vulkan)
    # Each case has a folder of its own, for its cache.
    set(folder "${CMAKE_CURRENT_BINARY_DIR}/runs/${program}-${device}")
    file(MAKE_DIRECTORY "${folder}")
    add_test(NAME ${program}.${device} COMMAND ${program} WORKING_DIRECTORY "${folder}")
    set_tests_properties(${program}.${device} PROPERTIES TIMEOUT 120 ENVIRONMENT
      "HEDDLE_DEVICE=${device};HEDDLE_CONFIG=;HEDDLE_CACHE_DIR=;XDG_CONFIG_HOME=${folder};XDG_CACHE_HOME=${folder}")
  endforeach()
endforeach()

heddle_embed_kernels(image NAME shaders
  FILES shaders/tone.comp shaders/blur.comp shaders/histogram.comp
  INCLUDE_DIRECTORIES shaders/library
  CHECK_DEFINES RADIUS=1)

# The service reads heddle.toml in its working folder, and keeps its cache beside that.
target_link_libraries(service PRIVATE Boost::headers)
foreach(device cpu vulkan)
  configure_file(heddle.toml runs/service-${device}/heddle.toml COPYONLY)
  file(MAKE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/runs/service-${device}/plugins")
endforeach()
