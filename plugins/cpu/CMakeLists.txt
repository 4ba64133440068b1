find_package(StaticLLVM REQUIRED)

add_subdirectory(src/compiler)
