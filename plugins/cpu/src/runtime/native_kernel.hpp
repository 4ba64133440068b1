#pragma once

#include "runtime/program.hpp"

namespace heddle::cpu {

/// A function of the application's, run in place of compiled code.
class NativeKernel final : public Program {
 public:
  NativeKernel(sdk::KernelInfo info, std::uint64_t slot_count, heddle_native_function function)
      : Program(std::move(info), slot_count), function_(function) {}

  void run(const Execution& execution) const override;

 private:
  heddle_native_function function_;
};

}  // namespace heddle::cpu
