// Statistics and trends by strategy, reduction and size. docs/metrics.md gives the methods.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <heddle/export.hpp>

namespace heddle {

class Metrics;

namespace detail {

class Analysis;

/// Takes snapshots from the library. They are copied by inline code, and so with the fields that
/// the application was built to know: a later library can add others at the end of a struct.
template <typename Snapshot>
using SnapshotSink = std::function<void(const Snapshot&)>;

}  // namespace detail

/// How many elements a run has.
enum class SizeClass {
  small,   ///< Under 100.
  medium,  ///< Under 1,000.
  large,   ///< Under 10,000.
  xlarge,  ///< Under a million.
  huge
};

/// The class of a run of that many elements.
[[nodiscard]] HEDDLE_API SizeClass size_class(std::uint64_t elements) noexcept;

/// Which way the time for an element is going. It is `stable` until there is evidence of a change.
enum class Trend { improving, stable, declining };

/// The enumerator's name.
[[nodiscard]] HEDDLE_API std::string_view to_string(SizeClass size) noexcept;
[[nodiscard]] HEDDLE_API std::string_view to_string(Trend trend) noexcept;

/// An analyser's totals. Later releases may add fields at the end.
struct AnalyserStatistics {
  std::uint64_t executions_started = 0;   ///< Those that completed, failed or are still running.
  std::uint64_t executions = 0;           ///< Those that completed.
  std::uint64_t elements = 0;             ///< Of completed executions, as are the two times.
  std::chrono::nanoseconds total_time{};  ///< Executions that overlap each count in full.
  std::chrono::nanoseconds mean_time{};
  std::uint64_t vectorised_elements = 0;
  std::uint64_t scalar_elements = 0;
  double vectorised_ratio = 0;  ///< Vectorised over vectorised plus scalar; 0 if both are 0.
  std::uint64_t reductions_started = 0;
  std::uint64_t reductions = 0;  ///< Those that completed. They are not counted as executions.
  std::map<std::string, std::uint64_t> executions_by_strategy;
  std::map<std::string, std::uint64_t> reductions_by_operation;
};

/// The completed runs under one key. Later releases may add fields at the end.
struct KeyStatistics {
  std::string key;  ///< "execution_STRATEGY_SIZE" or "reduction_OPERATION_SIZE", in lower case.
  SizeClass size = SizeClass::small;
  std::uint64_t runs = 0;
  std::uint64_t elements = 0;
  std::chrono::nanoseconds total_time{};
  std::chrono::nanoseconds mean_time{};
  std::chrono::nanoseconds least_time{};
  std::chrono::nanoseconds most_time{};
  double elements_per_second = 0;  ///< 0 if no time has passed.
};

/// What the recent runs under one key show. Runs are compared by their time for an element, and
/// only with those of the same workload and size class. Later releases may add fields at the end.
struct KeyTrend {
  std::string key;
  std::uint64_t samples = 0;  ///< The runs that are still in the history.
  Trend trend = Trend::stable;
  double time_change = 0;  ///< From older runs to newer: -0.25 is a quarter less time.
  /// The fastest strategy for this key's work. Empty for reductions that named none.
  std::string fastest_strategy;
  /// How many times as fast as "scalar" this key's strategy was; for a reduction, its fastest
  /// strategy. Nothing unless "scalar" ran the same work.
  std::optional<double> gain_over_scalar;
};

/// Gathers timed runs under keys such as "execution_avx512_large" and "reduction_sum_small". A
/// runtime feeds its own, `Metrics::analyser`, with every launch; native code may feed that one or
/// make another. Cheap to copy and safe to share between threads; copies are one analyser.
///
/// Strategies and operations are any text, and the case of ASCII letters does not matter. An empty
/// one, or a negative time, throws `invalid_argument`. Past 4,096 different combinations of names
/// since the last `reset`, a new one throws `limit_exceeded`.
class HEDDLE_API PerformanceAnalyser {
 public:
  /// A run that has started. If it is dropped before `complete`, as by an exception, the run counts
  /// as started and no more.
  class HEDDLE_API Run {
   public:
    Run(Run&& other) noexcept;
    Run& operator=(Run&& other) noexcept;
    ~Run();

    /// Records the run with the time since its start. A second call does nothing.
    void complete();

    /// The same, with a time that the caller measured.
    void complete(std::chrono::nanoseconds time);

   private:
    friend PerformanceAnalyser;
    struct State;
    HEDDLE_DETAIL_HIDDEN explicit Run(std::unique_ptr<State> state) noexcept;
    std::unique_ptr<State> state_;
  };

  /// A new, empty analyser that belongs to no runtime.
  PerformanceAnalyser();
  PerformanceAnalyser(const PerformanceAnalyser&) = default;
  PerformanceAnalyser& operator=(const PerformanceAnalyser&) = default;

  /// Starts the clock on an execution. `workload` names what is computed, so that trends compare
  /// like with like; a launch's is its kernel's name.
  [[nodiscard]] Run start_execution(std::string_view strategy, std::uint64_t elements,
                                    std::string_view workload = {}) const;

  /// Starts the clock on a reduction such as "sum". Name a strategy to have it compared with
  /// others.
  [[nodiscard]] Run start_reduction(std::string_view operation, std::uint64_t elements,
                                    std::string_view strategy = {}) const;

  /// A start and a completion in one call, for a run that the caller timed.
  void record_execution(std::string_view strategy, std::uint64_t elements,
                        std::chrono::nanoseconds time, std::string_view workload = {}) const;
  void record_reduction(std::string_view operation, std::uint64_t elements,
                        std::chrono::nanoseconds time, std::string_view strategy = {}) const;

  /// Counts elements that native code did in vectors, or one at a time. The calls above count
  /// neither, since only the code knows how long its tail was.
  void record_vectorised_elements(std::uint64_t count) const;
  void record_scalar_elements(std::uint64_t count) const;

  /// The totals since the last `reset`.
  [[nodiscard]] AnalyserStatistics statistics() const {
    AnalyserStatistics result;
    give_statistics([&](const AnalyserStatistics& given) { result = given; });
    return result;
  }

  /// One key, in any letter case, or nothing if no run has completed under it.
  [[nodiscard]] std::optional<KeyStatistics> snapshot(std::string_view key) const {
    std::optional<KeyStatistics> result;
    give_snapshot(key, [&](const KeyStatistics& given) { result = given; });
    return result;
  }

  /// Every key that has a completed run, in alphabetical order.
  [[nodiscard]] std::vector<KeyStatistics> snapshots() const {
    std::vector<KeyStatistics> result;
    give_snapshots([&](const KeyStatistics& given) { result.push_back(given); });
    return result;
  }

  /// The trend of each of those keys, from the last 128 runs of each workload and strategy.
  [[nodiscard]] std::vector<KeyTrend> trends() const {
    std::vector<KeyTrend> result;
    give_trends([&](const KeyTrend& given) { result.push_back(given); });
    return result;
  }

  /// Forgets everything. A run that is under way counts in full when it completes.
  void reset() const;

 private:
  friend Metrics;
  HEDDLE_DETAIL_HIDDEN explicit PerformanceAnalyser(
      std::shared_ptr<detail::Analysis> analysis) noexcept;
  void give_statistics(const detail::SnapshotSink<AnalyserStatistics>& sink) const;
  void give_snapshot(std::string_view key, const detail::SnapshotSink<KeyStatistics>& sink) const;
  void give_snapshots(const detail::SnapshotSink<KeyStatistics>& sink) const;
  void give_trends(const detail::SnapshotSink<KeyTrend>& sink) const;
  std::shared_ptr<detail::Analysis> analysis_;
};

}  // namespace heddle
