#pragma once

#include "probes.hpp"
#include "runtime/kernel.hpp"

namespace heddle::cpu {

/// Compiled code that is checked, prints or asserts. It reports when its dispatch has ended, and
/// then throws if it found a fault.
class ProbedKernel final : public Program {
 public:
  explicit ProbedKernel(const KernelImage& image);

  void run(const Execution& execution) const override;

 private:
  LinkedObject object_;
  GroupNeeds needs_;
  ProbeTable table_;
  sdk::Dim3 workgroup_size_;
  std::uint32_t subgroup_size_;
};

}  // namespace heddle::cpu
