#pragma once

#include "bench/contender.hpp"

namespace heddle::bench {

struct ContenderSettings {
  /// The CPU plugin's ceiling; empty for the best that the machine has.
  std::string isa;
};

struct ContenderEntry {
  std::string_view name;
  /// Throws `no_device` if the contender is absent from this machine.
  Contender (*start)(const ContenderSettings& settings);
};

/// Heddle's CPU device, and then its peers.
std::span<const ContenderEntry> known_contenders();

}  // namespace heddle::bench
