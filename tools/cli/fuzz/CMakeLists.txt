target_compile_options(heddle_data PRIVATE -fsanitize=fuzzer-no-link)

foreach(format npy png value)
  add_executable(fuzz_${format} ${format}.cpp)
  target_compile_options(fuzz_${format} PRIVATE -fsanitize=fuzzer)
  target_link_options(fuzz_${format} PRIVATE -fsanitize=fuzzer)
  target_link_libraries(fuzz_${format} PRIVATE heddle_data)
endforeach()
