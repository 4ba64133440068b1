set(folder ${CMAKE_CURRENT_BINARY_DIR}/plugins)

add_library(mock_queue STATIC mock/queue.cpp)
target_link_libraries(mock_queue PUBLIC Heddle::sdk Threads::Threads)
foreach(name mock other)
  heddle_add_plugin(host_${name} SOURCES mock/plugin.cpp LIBRARIES mock_queue Heddle::shader
                    OUTPUT_DIRECTORY ${folder}/${name})
  target_compile_definitions(host_${name} PRIVATE MOCK_NAME="${name}")
  set_target_properties(host_${name} PROPERTIES OUTPUT_NAME ${name})
  list(APPEND mock_plugins host_${name})
endforeach()

foreach(fault missing_library missing_symbol newer_level no_calls no_entry no_level)
  string(TOUPPER ${fault} macro)
  add_library(host_${fault} MODULE mock/broken_plugin.c)
  target_link_libraries(host_${fault} PRIVATE Heddle::abi)
  target_compile_definitions(host_${fault} PRIVATE ${macro})
  set_target_properties(host_${fault} PROPERTIES
    PREFIX "" OUTPUT_NAME ${fault} LIBRARY_OUTPUT_DIRECTORY ${folder}/broken)
  list(APPEND mock_plugins host_${fault})
endforeach()
# The loader is not told where this library is.
add_library(host_absent SHARED mock/absent_library.c)
set_target_properties(host_absent PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${folder}/absent)
target_link_libraries(host_missing_library PRIVATE host_absent)
set_target_properties(host_missing_library PROPERTIES SKIP_BUILD_RPATH ON)

add_library(host_fixture STATIC fixture.cpp random_program.cpp shared_runtime.cpp)
target_include_directories(host_fixture PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(host_fixture PUBLIC Heddle::heddle Heddle::sdk GTest::gmock)
target_compile_definitions(host_fixture PUBLIC PLUGIN_FOLDER="${folder}")
add_dependencies(host_fixture ${mock_plugins})

heddle_add_test(host_schedule_test LIBRARIES host_fixture
  SOURCES buffer_test.cpp failure_test.cpp launch_test.cpp order_test.cpp)
heddle_add_test(host_orchestration_test LIBRARIES host_fixture
  SOURCES auto_test.cpp continuation_test.cpp graph_test.cpp indirect_test.cpp
          measurement_test.cpp pool_test.cpp threads_test.cpp)
find_package(Boost 1.77 REQUIRED)
heddle_add_test(host_asio_test SOURCES asio_test.cpp LIBRARIES host_fixture Boost::headers)
heddle_add_test(host_api_test LIBRARIES host_fixture
  SOURCES arguments_test.cpp kernel_test.cpp lifetime_test.cpp parameters_test.cpp plugins_test.cpp
          checking_test.cpp level1_test.cpp reports_test.cpp scalar_test.cpp settings_test.cpp
  DEPENDS level1_plugins)

add_subdirectory(cache)
add_subdirectory(metrics)

# The plugins' folders are added before this one.
foreach(backend cpu vulkan)
  if(TARGET heddle-${backend})
    list(APPEND real_plugins heddle-${backend})
  endif()
endforeach()
if(real_plugins)
  heddle_add_test(host_real_device_test SOURCES compare_test.cpp real_device_test.cpp
                  LIBRARIES host_fixture
                  DEPENDS ${real_plugins})
endif()
if(TARGET heddle-cpu AND TARGET heddle-vulkan)
  add_subdirectory(group)
endif()
# A sanitizer's own allocator would hide what these look for.
if(TARGET heddle-cpu AND NOT HEDDLE_SANITIZERS)
  heddle_add_test(host_allocation_test SOURCES allocation_test.cpp
                  LIBRARIES host_fixture ${CMAKE_DL_LIBS} DEPENDS heddle-cpu)
  heddle_add_test(host_soak_test SOURCES soak_test.cpp LIBRARIES host_fixture DEPENDS heddle-cpu)
endif()
