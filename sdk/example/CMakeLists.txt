cmake_minimum_required(VERSION 3.25)
project(HeddleOpenCL LANGUAGES C)

# A project that has Heddle as a subdirectory has the SDK already.
if(NOT TARGET Heddle::abi)
  find_package(Heddle 1 REQUIRED COMPONENTS sdk)
endif()
find_package(OpenCL REQUIRED)
find_package(Threads REQUIRED)

heddle_add_plugin(heddle-opencl
  SOURCES arguments.c boundary.c buffer.c commands.c compiler.c device.c kernel.c plugin.c queue.c
          source.c
  LIBRARIES OpenCL::OpenCL Threads::Threads)
set_target_properties(heddle-opencl PROPERTIES C_STANDARD 11 C_EXTENSIONS OFF)
