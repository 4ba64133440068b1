// The inside of a `PerformanceAnalyser`.
#pragma once

#include <array>
#include <mutex>

#include <heddle/analyser.hpp>

#include "metrics/run_totals.hpp"
#include "metrics/trends.hpp"
#include "system/process.hpp"

namespace heddle::detail {

/// What a run is of. Strategies and operations are in lower case.
struct RunNames {
  bool reduction = false;
  std::string strategy;
  std::string workload;  ///< For a reduction, its operation.

  auto operator<=>(const RunNames&) const = default;
};

/// The runs from one kernel, or from native code under one set of names. It has room for every
/// size class from the start, so that recording allocates nothing. Its `Analysis` guards it.
struct RunSource {
  static constexpr std::size_t history = 128;

  struct OfSize {
    RunTotals totals;
    std::uint64_t costs_seen = 0;
    std::array<float, history> costs{};  ///< A ring.
  };

  const RunNames names;
  /// Whether its runs are of one workload, and so can be compared with each other.
  const bool comparable = true;
  std::array<OfSize, static_cast<std::size_t>(SizeClass::huge) + 1> sizes{};
};

/// How a kernel's plan says that its elements are done.
enum class ElementsDone : std::uint8_t { unknown, scalar, vectorised };

/// Safe to share between threads.
class Analysis {
 public:
  static constexpr std::size_t max_native_sources = 4096;

  /// A native run that has been counted as started.
  struct Started {
    std::shared_ptr<RunSource> source;
    std::uint64_t resets = 0;
  };

  /// An application's own, which a forked child may go on using.
  Analysis() = default;
  /// A runtime's, whose lock a thread that the child lacks may hold.
  explicit Analysis(ProcessMark process) : process_(process) {}

  /// A source of its own for one kernel. It lasts as long as the analysis.
  [[nodiscard]] RunSource& add_kernel(RunNames names, bool comparable);
  void record_launch(RunSource& source, std::uint64_t elements, std::chrono::nanoseconds time,
                     ElementsDone done) noexcept;
  void record_failed_launch() noexcept;

  [[nodiscard]] Started start(RunNames names);
  void complete(const Started& started, std::uint64_t elements, std::chrono::nanoseconds time);
  void count_elements(std::uint64_t count, ElementsDone done);

  [[nodiscard]] AnalyserStatistics statistics() const;
  [[nodiscard]] std::vector<KeyStatistics> keys() const;
  [[nodiscard]] std::vector<RecentRuns> recent_runs() const;
  void reset();

 private:
  /// What belongs to no source.
  struct Counts {
    std::uint64_t executions_started = 0;
    std::uint64_t reductions_started = 0;
    std::uint64_t vectorised = 0;
    std::uint64_t scalar = 0;

    void start(const RunNames& names) noexcept;
    void add(std::uint64_t elements, ElementsDone done) noexcept;
  };

  /// Throws in a forked child.
  [[nodiscard]] std::unique_lock<std::mutex> lock() const;

  /// Calls `visit(names, size, runs)` for each size class of each source that has runs.
  template <typename Visit>
  void for_each_used(const Visit& visit) const;

  std::optional<ProcessMark> process_;
  mutable std::mutex mutex_;
  std::vector<std::unique_ptr<RunSource>> kernels_;
  std::map<RunNames, std::shared_ptr<RunSource>> native_;
  Counts counts_;
  std::uint64_t resets_ = 0;
};

}  // namespace heddle::detail
