// How the command and the benchmark both take times.
#pragma once

#include <algorithm>
#include <chrono>
#include <vector>

namespace heddle::timing {

/// How long `action` takes on the host's clock.
template <class Action>
double milliseconds(Action&& action) {
  const auto start = std::chrono::steady_clock::now();
  action();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start)
      .count();
}

/// There is at least one sample.
inline double median(std::vector<double> samples) {
  std::sort(samples.begin(), samples.end());
  return (samples[(samples.size() - 1) / 2] + samples[samples.size() / 2]) / 2;
}

}  // namespace heddle::timing
