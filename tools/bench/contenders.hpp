#pragma once

#include <heddle/runtime.hpp>

#include "bench/contender.hpp"

namespace heddle::bench {

struct ContenderSettings {
  /// The CPU plugin's ceiling; empty for the best that the machine has.
  std::string isa;
  /// Where the suites of lambdas and algorithms run Heddle.
  std::string device = "cpu";
};

struct ContenderEntry {
  std::string_view name;
  /// Throws `no_device` if the contender is absent from this machine.
  Contender (*start)(const ContenderSettings& settings);
};

/// The kernel of the workload's name, written with `parallel_for`.
std::unique_ptr<Trial> lambda_trial(const Device& device, const Workload& workload);

/// Reduce, scan or sort, by Heddle and by the standard library's `par_unseq`.
std::unique_ptr<Trial> algorithm_trial(const Device& device, const Workload& workload);
Contender standard_library(const ContenderSettings& settings);

}  // namespace heddle::bench
