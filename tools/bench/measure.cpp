#include "bench/measure.hpp"

#include <cmath>
#include <fstream>
#include <thread>

#include <fmt/core.h>

#include "timing.hpp"

namespace heddle::bench {
namespace {

/// The most bytes that have been resident since the last call.
double take_peak_memory() {
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != "VmHWM:") continue;
  double kibibytes = 0;
  if (!(status >> kibibytes) || !(std::ofstream("/proc/self/clear_refs") << '5' << std::flush)) {
    throw std::runtime_error("the peak of resident memory cannot be read or reset");
  }
  return kibibytes * 1024;
}

double weigh(Trial& trial, const Workload& workload) {
  double buffers = 0;
  for (const Data& data : workload.buffers) buffers += static_cast<double>(data.bytes().size());
  take_peak_memory();
  const double before = take_peak_memory();
  trial.run();
  return 1 + (take_peak_memory() - before) / buffers;
}

struct Entrant {
  std::unique_ptr<Trial> trial;
  std::vector<double> samples;
  std::optional<std::string> fault;
  std::optional<double> memory;

  /// One contender's failure leaves the others' figures standing.
  template <class Action>
  void attempt(Action action) {
    try {
      if (!fault) action();
    } catch (const std::exception& error) {
      fault = error.what();
    }
  }

  void check(const Contender& contender, const Workload& workload) {
    if (contender.prepare) trial = contender.prepare(workload);
    if (!trial) return;
    trial->run();
    fault = workload.find_fault(trial->output());
    if (contender.is_weighed) memory = weigh(*trial, workload);
  }

  void take_turn(const Effort& effort) {
    if (!trial) return;
    double spent = 0;
    // The last contender's threads may still be spinning.
    std::this_thread::sleep_for(
        std::chrono::duration<double, std::milli>(effort.milliseconds_per_turn / 10));
    for (int i = 0; i < effort.launches_per_turn || spent < effort.milliseconds_per_turn; ++i) {
      samples.push_back(timing::milliseconds([&] { trial->run(); }));
      spent += samples.back();
    }
  }

  [[nodiscard]] Result result() const {
    if (fault || samples.empty()) return {.fault = fault};
    return {.median_ms = timing::median(samples), .launches = samples.size(), .memory = memory};
  }
};

}  // namespace

std::optional<double> Row::ratio(std::size_t contender) const {
  const auto &theirs = results[contender].median_ms, &first = results.front().median_ms;
  if (!theirs || !first) return std::nullopt;
  return *theirs / *first;
}

Row measure(const Workload& workload, std::span<const Contender> contenders, const Effort& effort,
            const std::function<void(const std::string& step)>& starting) {
  std::vector<Entrant> entrants;
  for (const Contender& contender : contenders) {
    if (starting) starting(fmt::format("{}, checking", contender.name));
    Entrant& entrant = entrants.emplace_back();
    entrant.attempt([&] { entrant.check(contender, workload); });
  }
  for (int turn = 0; turn < effort.turns; ++turn) {
    for (std::size_t i = 0; i < entrants.size(); ++i) {
      if (starting) {
        starting(fmt::format("{}, turn {} of {}", contenders[i].name, turn + 1, effort.turns));
      }
      entrants[i].attempt([&] { entrants[i].take_turn(effort); });
    }
  }
  Row row{.kernel = workload.kernel, .size = workload.size};
  for (const Entrant& entrant : entrants) row.results.push_back(entrant.result());
  for (std::size_t i = 0; i < contenders.size(); ++i) {
    for (std::size_t rival = 0; rival < i; ++rival) {
      const Result& theirs = row.results[rival];
      if (theirs.median_ms &&
          std::ranges::count(contenders[i].best_of, contenders[rival].name) != 0 &&
          *theirs.median_ms < row.results[i].median_ms.value_or(HUGE_VAL)) {
        row.results[i] = theirs;
      }
    }
  }
  return row;
}

std::optional<MeanRatio> mean_ratio(std::span<const Row> rows, std::size_t contender) {
  double logarithms = 0;
  std::size_t kernels = 0;
  for (const Row& row : rows) {
    if (const auto ratio = row.ratio(contender)) {
      logarithms += std::log(*ratio);
      ++kernels;
    }
  }
  if (kernels == 0) return std::nullopt;
  return MeanRatio{std::exp(logarithms / static_cast<double>(kernels)), kernels};
}

}  // namespace heddle::bench
