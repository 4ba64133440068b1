#pragma once

#include <map>

#include "graph/recording.hpp"

namespace heddle::detail {

/// While it lives, it takes the work that its thread gives to one runtime.
class Recorder {
 public:
  explicit Recorder(const Core& core) noexcept;
  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;
  ~Recorder();

  /// The calling thread's innermost, or null.
  [[nodiscard]] static Recorder* of(const Core& core) noexcept;

  void launch(const LaunchTarget& target, const Launch& launch, std::span<const OpenScalar> open);
  void copy(Region source, Region target);
  void fill(Region target, std::span<const std::byte> pattern);

  [[nodiscard]] Recording finish() &&;

 private:
  [[nodiscard]] std::size_t operand_for(Region region, bool written);

  const Core& core_;
  Recorder* outer_;
  Recording recording_;
  std::map<std::tuple<const Storage*, std::uint64_t, std::uint64_t>, std::size_t> operands_;
};

// These record the work if the thread is recording, and otherwise plan it.

[[nodiscard]] Event issue_launch(const std::shared_ptr<Core>& core, const LaunchTarget& target,
                                 const Launch& launch, std::span<const OpenScalar> open);
[[nodiscard]] Event issue_copy(const std::shared_ptr<Core>& core, Region source, Region target);
[[nodiscard]] Event issue_fill(const std::shared_ptr<Core>& core, Region target,
                               std::span<const std::byte> pattern);

}  // namespace heddle::detail
