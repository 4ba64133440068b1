#pragma once

#include <heddle/runtime.hpp>

#include "bench/contender.hpp"

namespace heddle::bench {

struct ContenderSettings {
  /// The ceiling for the CPU plugin and the native peers; empty for the best that the machine has.
  std::string isa;
  /// Where Heddle runs, in the suites that leave it open; empty for the suite's own choice.
  std::string device;
};

struct ContenderEntry {
  std::string name;
  /// Throws `no_device` if the contender is absent from this machine.
  std::function<Contender(const ContenderSettings& settings)> start;
};

/// The kernel of the workload's name, written with `parallel_for`.
std::unique_ptr<Trial> lambda_trial(const Device& device, const Workload& workload);

/// Reduce, scan or sort, by Heddle and by the standard library's `par_unseq`.
std::unique_ptr<Trial> algorithm_trial(const Device& device, const Workload& workload);
Contender standard_library(const ContenderSettings& settings);

/// The heat equation on ordinary buffers, and on buffers that are split over a group.
std::unique_ptr<Trial> heat_trial(const Device& device, const Workload& workload);
Contender heat_on_group(const std::vector<Device>& devices);

/// Each run compiles SPIR-V afresh, and launches it once.
std::unique_ptr<Trial> startup_trial(const Device& device, const Workload& workload);

/// Each run moves the workload's buffer to the device, or back, from ordinary memory.
std::unique_ptr<Trial> transfer_trial(const Device& device, const Workload& workload);

/// Each run is a whole `heddle run` on `cpu`, with the kernel in the disk cache.
Contender whole_command(const ContenderSettings& settings);

}  // namespace heddle::bench
