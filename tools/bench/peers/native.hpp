// How a module of peers written for the CPU offers its kernels to the benchmark.
#pragma once

#include <cstring>
#include <tuple>
#include <utility>

namespace heddle::bench {

/// `arguments` points to each buffer's address and then to each scalar, as for a CUDA launch.
using NativeKernel = void (*)(void* const* arguments);

template <class T>
T argument(const void* place) {
  T value;
  std::memcpy(&value, place, sizeof value);
  return value;
}

/// Calls `function` with `leading`, and then with the arguments that it still lacks.
template <class... Parameters, class... Leading>
void call_with(void (*function)(Parameters...), void* const* arguments, Leading... leading) {
  [&]<std::size_t... index>(std::index_sequence<index...>) {
    using All = std::tuple<Parameters...>;
    function(leading...,
             argument<std::tuple_element_t<sizeof...(leading) + index, All>>(arguments[index])...);
  }(std::make_index_sequence<sizeof...(Parameters) - sizeof...(leading)>());
}

}  // namespace heddle::bench

#define HEDDLE_DEFINE_PEER(name) \
  extern "C" [[gnu::visibility("default")]] void peer_##name(void* const* arguments)

/// Offers the function `name`, whose parameters are the kernel's buffers and then its scalars.
#define HEDDLE_PEER(name) \
  HEDDLE_DEFINE_PEER(name) { ::heddle::bench::call_with(name, arguments); }
