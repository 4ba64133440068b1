# Cross-builds for AArch64 Linux with Clang 19, and has CTest run the tests under qemu-user.
# HEDDLE_SYSROOT is a folder of unpacked arm64 packages, such as tools/test-aarch64 makes.

if(NOT IS_DIRECTORY "${HEDDLE_SYSROOT}/usr/lib/aarch64-linux-gnu")
  message(FATAL_ERROR "HEDDLE_SYSROOT must name a folder that holds usr/lib/aarch64-linux-gnu")
endif()
list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES HEDDLE_SYSROOT)

set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_SYSROOT ${HEDDLE_SYSROOT})
set(CMAKE_CROSSCOMPILING_EMULATOR qemu-aarch64 -L ${HEDDLE_SYSROOT})

set(CMAKE_C_COMPILER clang-19)
set(CMAKE_CXX_COMPILER clang++-19)
foreach(language C CXX)
  set(CMAKE_${language}_COMPILER_TARGET aarch64-linux-gnu)
  # Otherwise Clang may take the C++ library of an installed cross GCC.
  set(CMAKE_${language}_COMPILER_EXTERNAL_TOOLCHAIN ${HEDDLE_SYSROOT}/usr)
endforeach()
foreach(kind EXE SHARED MODULE)
  set(CMAKE_${kind}_LINKER_FLAGS_INIT -fuse-ld=lld-19)
endforeach()

set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
foreach(kind INCLUDE LIBRARY PACKAGE)
  set(CMAKE_FIND_ROOT_PATH_MODE_${kind} ONLY)
endforeach()
set(ENV{PKG_CONFIG_SYSROOT_DIR} ${HEDDLE_SYSROOT})
set(ENV{PKG_CONFIG_LIBDIR}
    ${HEDDLE_SYSROOT}/usr/lib/aarch64-linux-gnu/pkgconfig:${HEDDLE_SYSROOT}/usr/share/pkgconfig)
