heddle_add_test(host_cache_test LIBRARIES host_fixture
  SOURCES cache_fixture.cpp disk_test.cpp includes_test.cpp keys_test.cpp memory_test.cpp
          processes_test.cpp trust_test.cpp)
