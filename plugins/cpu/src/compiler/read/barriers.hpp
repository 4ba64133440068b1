#pragma once

#include "compiler/read/context.hpp"

namespace heddle::cpu::reader {

/// Reads control and memory barriers.
///
/// A memory barrier within a workgroup needs no code, as one thread runs it. But a kernel that has
/// one with no control barrier beside it counts on its subgroups running in step.
class Barriers {
 public:
  explicit Barriers(Context& context) : c_(context) {}

  /// Says whether the instruction is a barrier.
  bool read(Instruction instruction);
  /// Ends a run of barriers.
  void note_other_instruction();

 private:
  Context& c_;
  bool has_memory_barrier_ = false;
  bool has_control_barrier_ = false;
};

/// Whether the semantics order buffers beyond the workgroup in one of the given `ways`.
bool orders_buffers(const Context& context, Id scope, Id semantics, std::uint32_t ways);
/// Adds a fence if they do.
void order_buffers(Context& context, Id scope, Id semantics, std::uint32_t ways);

inline constexpr std::uint32_t two_way = std::uint32_t{spv::MemorySemanticsAcquireReleaseMask} |
                                         spv::MemorySemanticsSequentiallyConsistentMask;
inline constexpr std::uint32_t acquiring = two_way | spv::MemorySemanticsAcquireMask;
inline constexpr std::uint32_t releasing = two_way | spv::MemorySemanticsReleaseMask;

}  // namespace heddle::cpu::reader
