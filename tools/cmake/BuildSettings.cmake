# Settings for every target of this project.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)

# The build tree has the shape of an installation: plugins lie in a folder beside libheddle.
set(outputs ${PROJECT_BINARY_DIR})
get_property(multi_config GLOBAL PROPERTY GENERATOR_IS_MULTI_CONFIG)
if(multi_config)
  string(APPEND outputs /$<CONFIG>)
endif()
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${outputs}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${outputs}/lib)
set(HEDDLE_PLUGIN_OUTPUT_DIRECTORY ${outputs}/lib/heddle)

# Whoever asks for no kind of build gets a fast Heddle, and keeps their own flags as they are.
if(NOT multi_config AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CXX_FLAGS MATCHES "-O")
  add_compile_options(-O2)
  add_compile_definitions(NDEBUG)
endif()

# Compiling a target's sources as one parses the libraries' headers once.
if(NOT DEFINED CMAKE_UNITY_BUILD)
  set(CMAKE_UNITY_BUILD ON)
  set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
endif()

# Designated initialisers that leave fields at their defaults are the house style.
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers)
# GCC 12 reports overlaps that cannot happen in std::string's operator+ (GCC bug 105329).
add_compile_options($<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-restrict>)
# Clang takes libstdc++ 12's own std::stable_sort for deprecated. GCC reports what really is.
add_compile_options($<$<COMPILE_LANG_AND_ID:CXX,Clang>:-Wno-deprecated-declarations>)
if(HEDDLE_WARNINGS_AS_ERRORS)
  add_compile_options(-Werror)
endif()

if(HEDDLE_SANITIZERS)
  add_compile_options(-fsanitize=${HEDDLE_SANITIZERS} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${HEDDLE_SANITIZERS})
  # That check reads a signature from before each function, which generated code does not have.
  add_compile_options($<$<CXX_COMPILER_ID:Clang>:-fno-sanitize=function>)
elseif(NOT "${CMAKE_CXX_FLAGS}" MATCHES "-fsanitize=")
  # Or a missing symbol would show only in an application. Clang 19 does not mangle
  # fmt::format_to as Debian's libfmt does.
  string(APPEND CMAKE_SHARED_LINKER_FLAGS " -Wl,--no-undefined")
endif()

find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
