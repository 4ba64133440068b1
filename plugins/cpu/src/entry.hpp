// How the runtime calls the code that the compiler emits.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

namespace heddle::cpu {

/// The bytes that one binding sees. `data` has any alignment, and may be null when `size` is 0.
struct BindingRange {
  std::byte* data;
  std::uint64_t size;
};

/// Constant during a dispatch, and shared by its threads.
struct EntryArguments {
  const BindingRange* bindings;  ///< One for each slot.
  BindingRange push_constants;
  /// Long loops poll this, and the entry returns early once it is not 0.
  const std::atomic<std::uint32_t>* stop;
  std::uint32_t grid[3];
  /// Only for a kernel that has probes. A bit of `mask` is set for each active lane, counting from
  /// the local index `first`. `values` has the probe's first value for every lane, then its second.
  void (*probe)(void* context, std::uint32_t probe, std::uint32_t first, std::uint64_t mask,
                const std::uint64_t* values) = nullptr;
  void* probe_context = nullptr;
};

inline constexpr std::size_t scratch_alignment = 64;
inline constexpr const char* entry_symbol = "heddle_entry";

/// Runs the workgroups (x_begin, y, z) up to but excluding (x_end, y, z), in rising order; the
/// range is not empty. `scratch` is the calling thread's own, with any contents, and holds shared
/// memory, private arrays and values that cross barriers. The caller selects round-to-nearest and
/// masks floating-point exceptions.
using Entry = void (*)(const EntryArguments* arguments, std::byte* scratch, std::uint32_t x_begin,
                       std::uint32_t x_end, std::uint32_t y, std::uint32_t z);

}  // namespace heddle::cpu
