#pragma once

#include "runtime/grid_job.hpp"
#include "runtime/linked_object.hpp"

namespace heddle::cpu {

/// This plugin's device code: what `compile` gives the host to cache, and `load` takes back.
struct KernelImage {
  Isa isa = Isa::scalar;
  sdk::Bytes object;
  std::uint64_t slot_count = 0;
  std::uint64_t scratch_size = 0;
  std::uint64_t group_cost = 0;
  std::uint32_t bundle = 1;
  bool keeps_denormals = true;
  /// Empty unless the code has any.
  sdk::Bytes probes;
  /// Last: GCC 12 destroys a nested aggregate twice if a later initialiser throws.
  sdk::KernelInfo info;
};

[[nodiscard]] sdk::Bytes pack(const KernelImage& image);

/// Throws `sdk::Error` for bytes that `pack` did not write.
[[nodiscard]] KernelImage unpack(std::span<const std::byte> code);

class Kernel final : public Program {
 public:
  explicit Kernel(const KernelImage& image);

  void run(const Execution& execution) const override;

  [[nodiscard]] Entry entry() const noexcept { return object_.entry(); }
  [[nodiscard]] std::uint64_t scratch_size() const noexcept { return needs_.scratch_size; }

 private:
  LinkedObject object_;
  GroupNeeds needs_;
};

}  // namespace heddle::cpu
