cmake_minimum_required(VERSION 3.25)
project(HeddleOpenCL LANGUAGES C)

find_package(Heddle REQUIRED COMPONENTS sdk)
find_package(OpenCL REQUIRED)
find_package(Threads REQUIRED)

heddle_add_plugin(heddle-opencl
  SOURCES arguments.c boundary.c buffer.c commands.c compiler.c device.c kernel.c plugin.c queue.c
          source.c
  LIBRARIES OpenCL::OpenCL Threads::Threads)
target_compile_features(heddle-opencl PRIVATE c_std_11)
