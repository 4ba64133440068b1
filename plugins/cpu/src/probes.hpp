// A probe is a call from emitted code to the checker, which tells it what the active invocations
// are doing. The compiler describes each one here, so that the call carries only numbers.
#pragma once

#include <heddle/sdk/values.hpp>

namespace heddle::cpu {

/// Each invocation's values are in brackets.
enum class ProbeKind : std::uint8_t {
  // Accesses to shared memory and storage buffers that are in bounds: [byte offset].
  read,
  write,
  atomic_load,
  atomic_store,
  atomic_update,
  atomic_compare,
  /// [the index for each subscript of `path`, the last one's length]
  bad_index,
  /// An access that passes the end of its memory, with no index to blame: [byte offset, size].
  bad_offset,
  division_by_zero,
  nan,
  /// Just before and after a workgroup's barrier.
  arrive,
  depart,
  /// A `return` that ends the invocation early.
  leave,
  subgroup_barrier,
  fence,
  /// [the bits of each component of each of `arguments`]
  print,
  assertion
};

constexpr bool is_access(ProbeKind kind) { return kind <= ProbeKind::atomic_compare; }
constexpr bool is_atomic(ProbeKind kind) {
  return is_access(kind) && kind >= ProbeKind::atomic_load;
}
constexpr bool changes_memory(ProbeKind kind) {
  return is_access(kind) && kind != ProbeKind::read && kind != ProbeKind::atomic_load;
}

/// One step from a variable to a part of it: a subscript if it has no name.
struct PathStep {
  std::string name;
  /// A member's offset, or the stride of an array within one piece of memory; otherwise 0.
  std::uint64_t bytes = 0;
  /// 0 for a runtime array.
  std::uint64_t length = 0;
  bool is_subscript = false;
  bool is_signed = false;
};

struct ByteRange {
  std::uint64_t offset;
  std::uint64_t size;
};

struct PrintedType {
  enum Class : std::uint8_t { unsigned_integer, signed_integer, real } kind;
  std::uint8_t bits;
  std::uint8_t components;
};

struct Probe {
  ProbeKind kind = ProbeKind::read;
  /// An access that other workgroups may make at the same time as one that `polls`.
  bool signals = false;
  bool polls = false;
  /// The invocation can learn from it that others have passed a fence.
  bool acquires = false;
  /// A fence that other workgroups see.
  bool is_global = false;
  /// While compiling: only the ranges that keep a mark count.
  bool is_marked = false;
  std::uint32_t line = 0;
  std::uint32_t memory = 0;
  /// What it touches, from its offset.
  std::vector<ByteRange> ranges;
  std::vector<PathStep> path;
  /// A format, a divisor's name, or the verb for an access that is out of bounds.
  std::string text;
  std::vector<PrintedType> arguments;
};

struct SourceLine {
  std::string file;
  std::uint32_t number = 0;
  std::string text;
};

/// A shared variable or a storage buffer.
struct WatchedMemory {
  /// Of a shared variable.
  std::uint64_t size = 0;
  /// A power of two that divides the offset and size of every access.
  std::uint32_t grain = 64;
  /// Of a buffer.
  std::uint32_t slot = 0;
  bool is_shared = false;
  bool has_initialiser = false;
};

struct ProbeTable {
  std::vector<Probe> probes;
  std::vector<SourceLine> lines;
  std::vector<WatchedMemory> memories;
  std::uint32_t lanes = 0;
};

}  // namespace heddle::cpu
