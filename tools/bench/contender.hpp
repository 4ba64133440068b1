// What the benchmark needs from each thing that it times.
#pragma once

#include <functional>
#include <memory>

#include "bench/workloads/workload.hpp"

namespace heddle::bench {

/// One workload, compiled and with its own copy of the data.
class Trial {
 public:
  virtual ~Trial() = default;

  /// Makes the workload's launches and waits. This is what is timed.
  virtual void run() = 0;

  /// The workload's last buffer, as it is now.
  [[nodiscard]] virtual std::vector<std::byte> output() = 0;
};

struct Contender {
  std::string name;
  /// What it runs on, for the report.
  std::string description;
  /// Gives null for a kernel of which it has no version.
  std::function<std::unique_ptr<Trial>(const Workload&)> prepare;
  /// In place of `prepare`: it stands for the fastest of these, kernel by kernel.
  std::vector<std::string> best_of;
  /// Its memory is measured too.
  bool is_weighed = false;
};

inline std::vector<std::byte> copy_of(std::span<const std::byte> bytes) {
  return {bytes.begin(), bytes.end()};
}

}  // namespace heddle::bench
