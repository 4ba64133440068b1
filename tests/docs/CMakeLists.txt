include(Samples.cmake)
file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/docs/*.md)
foreach(page ${pages} ${PROJECT_SOURCE_DIR}/README.md)
  heddle_extract_samples(${page} ${HEDDLE_SAMPLES})
endforeach()

find_package(Boost 1.77 REQUIRED)
find_package(xsimd REQUIRED)
heddle_add_test(manual_test SOURCES samples_test.cpp LIBRARIES Heddle::heddle Boost::headers
                DEPENDS heddle_plugins)
# As system headers, the samples may leave a result unused and a name shadowed.
target_include_directories(manual_test SYSTEM PRIVATE ${HEDDLE_SAMPLES} ${xsimd_INCLUDE_DIRS})
target_compile_definitions(manual_test PRIVATE EXAMPLES="${PROJECT_SOURCE_DIR}/host/examples")

heddle_add_script_test(manual_commands commands.sh)
