// The objects that a rule works with.
#pragma once

#include <array>
#include <atomic>
#include <functional>
#include <list>
#include <string>
#include <vector>

#include <heddle/abi/extensions/indirect_dispatch.h>
#include <heddle/abi/plugin.h>

namespace heddle::conformance {

using Words = std::vector<std::uint32_t>;
using Axes = std::array<std::uint32_t, 3>;

struct Buffer {
  heddle_buffer* handle = nullptr;
  std::uint64_t size = 0;
  void* host = nullptr;

  [[nodiscard]] heddle_slot whole() const { return {handle, 0, size}; }
};

struct Kernel {
  heddle_kernel* handle = nullptr;
  heddle_kernel_info info{};
};

/// Commands, and what became of them.
struct Batch {
  heddle_fill& fill(const Buffer& target, std::uint64_t offset, std::uint64_t size,
                    std::uint32_t pattern);
  heddle_copy& copy(const Buffer& source, std::uint64_t source_offset, const Buffer& target,
                    std::uint64_t target_offset, std::uint64_t size);
  heddle_dispatch& dispatch(const Kernel& kernel, std::vector<heddle_slot> slots, Words scalars,
                            Axes grid = {1, 1, 1});

  /// Makes the last command, a dispatch, read its grid from a buffer.
  heddle_indirect_dispatch& make_indirect(const Buffer& counts, std::uint64_t offset);

  /// Overwrites the commands and all that they point to, as a host may once `submit` has returned.
  void erase_commands();

  std::vector<const heddle_command*> commands;
  std::uint32_t flags = 0;
  /// Runs inside the completion callback.
  std::function<void()> then;

  heddle_queue* queue = nullptr;
  heddle_ticket ticket = 0;
  std::vector<heddle_status> statuses;
  std::string reason;
  std::atomic<bool> called = false, completed = false;

 private:
  struct Entry {
    heddle_fill fill;
    heddle_copy copy;
    heddle_dispatch dispatch;
    heddle_indirect_dispatch indirect;
    std::vector<heddle_slot> slots;
    Words scalars;
  };
  std::list<Entry> entries_;
};

}  // namespace heddle::conformance
