target_sources(heddle PRIVATE kernel_cache.hpp)
