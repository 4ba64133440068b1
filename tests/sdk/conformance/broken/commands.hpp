#pragma once

#include <vector>

#include <heddle/abi/extensions/indirect_dispatch.h>

#include "fault.hpp"

namespace broken {

/// A copy of a command, with the fault in it. It lasts until the batch has completed.
class Command {
 public:
  explicit Command(const heddle_command* given);
  Command(const Command&) = delete;
  Command& operator=(const Command&) = delete;

  const heddle_command* header = nullptr;
  /// The fault is that the plugin does not take it.
  bool refused = false;

 private:
  void break_dispatch();
  void break_slots();
  static void report(void* context, const heddle_report* given);
  static void print(void* context, heddle_string text);

  heddle_copy copy_{};
  heddle_fill fill_{};
  heddle_dispatch dispatch_{};
  heddle_indirect_dispatch indirect_{};
  heddle_command unknown_{};
  std::vector<heddle_slot> slots_;
  heddle_reporter reporter_{};
};

}  // namespace broken
