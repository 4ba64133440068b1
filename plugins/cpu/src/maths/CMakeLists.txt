add_library(heddle_cpu_maths STATIC functions.cpp)
target_include_directories(heddle_cpu_maths PUBLIC ..)

# Inline functions are weak symbols, and the linker keeps one copy of each for the whole program. If
# that were the AVX-512 copy, a processor without AVX-512 would crash in the SSE functions. So each
# instruction set's object is rewritten to keep all its symbols but one to itself.
function(heddle_add_maths_variant isa level)
  set(objects heddle_cpu_maths_${isa})
  add_library(${objects} OBJECT variant.cpp)
  target_compile_definitions(${objects} PRIVATE HEDDLE_MATHS_ISA=${isa}
                                                HEDDLE_MATHS_FINDER=heddle_find_maths_${isa})
  target_include_directories(${objects} PRIVATE ..)
  target_link_libraries(${objects} PRIVATE xsimd)
  # A sanitizer would add start-up code in this instruction set, and link-time optimisation would
  # leave no symbols to rewrite. The error bounds hold for the operations as they are written.
  target_compile_options(${objects} PRIVATE -march=${level} -O2 -fno-sanitize=all -fno-lto
                         -fno-fast-math -ffp-contract=off)
  # GCC 12 warns of its own AVX-512 header's undefined values (GCC bug 105593).
  target_compile_options(${objects} PRIVATE
    $<$<CXX_COMPILER_ID:GNU>:-Wno-uninitialized -Wno-maybe-uninitialized>)
  set(localised ${CMAKE_CURRENT_BINARY_DIR}/${isa}_localised.o)
  add_custom_command(OUTPUT ${localised}
    COMMAND ${CMAKE_OBJCOPY} --remove-section=.group --keep-global-symbol=heddle_find_maths_${isa}
            $<TARGET_OBJECTS:${objects}> ${localised}
    DEPENDS ${objects} $<TARGET_OBJECTS:${objects}>
    VERBATIM)
  target_sources(heddle_cpu_maths PRIVATE ${localised})
  set_property(TARGET heddle_cpu_maths APPEND PROPERTY HEDDLE_VARIANT_OBJECTS ${localised})
endfunction()

find_package(xsimd REQUIRED)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  heddle_add_maths_variant(sse42 x86-64-v2)
  heddle_add_maths_variant(avx2 x86-64-v3)
  heddle_add_maths_variant(avx512 x86-64-v4)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  heddle_add_maths_variant(neon armv8-a)
endif()
