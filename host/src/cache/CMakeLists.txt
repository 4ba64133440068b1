find_package(cereal 1.3 REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash>=0.8)

target_sources(heddle PRIVATE
  cache.cpp digest.cpp disk_cache.cpp entry_format.cpp kernel_cache.cpp keys.cpp private_folder.cpp)
target_link_libraries(heddle PRIVATE cereal::cereal PkgConfig::xxhash)
