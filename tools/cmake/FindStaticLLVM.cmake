# StaticLLVM::StaticLLVM: LLVM 19's optimiser, native code generator and JIT linker, linked
# statically. That loads several times faster than the shared library, and can share a process with
# the other version of LLVM that a Vulkan driver brings.

find_package(LLVM 19.1 CONFIG QUIET HINTS /usr/lib/llvm-19)

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(StaticLLVM REQUIRED_VARS LLVM_DIR VERSION_VAR LLVM_VERSION)

if(StaticLLVM_FOUND AND NOT TARGET StaticLLVM::StaticLLVM)
  llvm_map_components_to_libnames(llvm_libraries core analysis passes orcjit nativecodegen)
  # Nothing here uses Z3, and LLVM names it by a path that is wrong in a cross-build.
  get_target_property(llvm_needs LLVMSupport INTERFACE_LINK_LIBRARIES)
  list(FILTER llvm_needs EXCLUDE REGEX "/libz3[.]")
  set_target_properties(LLVMSupport PROPERTIES INTERFACE_LINK_LIBRARIES "${llvm_needs}")
  add_library(StaticLLVM::StaticLLVM INTERFACE IMPORTED)
  target_include_directories(StaticLLVM::StaticLLVM INTERFACE ${LLVM_INCLUDE_DIRS})
  target_link_libraries(StaticLLVM::StaticLLVM INTERFACE ${llvm_libraries})
endif()
