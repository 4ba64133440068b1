#include <fmt/core.h>

#include <heddle/analyser.hpp>
#include <heddle/error.hpp>

#include "metrics/analysis.hpp"
#include "system/names.hpp"

namespace heddle {
namespace {

detail::RunNames execution_names(std::string_view strategy, std::string_view workload) {
  if (strategy.empty()) {
    throw Error(ErrorCode::invalid_argument, "an execution needs a strategy, such as \"avx2\"");
  }
  return {.strategy = detail::lower_case(strategy), .workload = std::string(workload)};
}

detail::RunNames reduction_names(std::string_view operation, std::string_view strategy) {
  if (operation.empty()) {
    throw Error(ErrorCode::invalid_argument, "a reduction needs an operation, such as \"sum\"");
  }
  return {.reduction = true,
          .strategy = detail::lower_case(strategy),
          .workload = detail::lower_case(operation)};
}

void refuse_negative(std::chrono::nanoseconds time) {
  if (time.count() >= 0) return;
  throw Error(ErrorCode::invalid_argument,
              fmt::format("a run cannot take a negative time: {} ns", time.count()));
}

}  // namespace

SizeClass size_class(std::uint64_t elements) noexcept {
  if (elements < 100) return SizeClass::small;
  if (elements < 1'000) return SizeClass::medium;
  if (elements < 10'000) return SizeClass::large;
  return elements < 1'000'000 ? SizeClass::xlarge : SizeClass::huge;
}

std::string_view to_string(SizeClass size) noexcept {
  switch (size) {
    case SizeClass::small: return "small";
    case SizeClass::medium: return "medium";
    case SizeClass::large: return "large";
    case SizeClass::xlarge: return "xlarge";
    case SizeClass::huge: return "huge";
  }
  return "unknown";
}

std::string_view to_string(Trend trend) noexcept {
  switch (trend) {
    case Trend::improving: return "improving";
    case Trend::stable: return "stable";
    case Trend::declining: return "declining";
  }
  return "unknown";
}

struct PerformanceAnalyser::Run::State {
  State(std::shared_ptr<detail::Analysis> owner, detail::RunNames names, std::uint64_t count)
      : analysis(std::move(owner)), started(analysis->start(std::move(names))), elements(count) {}

  std::shared_ptr<detail::Analysis> analysis;
  detail::Analysis::Started started;
  std::uint64_t elements;
  /// Last, so that the run's time leaves out the analyser's own.
  std::chrono::steady_clock::time_point begin = std::chrono::steady_clock::now();
};

PerformanceAnalyser::Run::Run(std::unique_ptr<State> state) noexcept : state_(std::move(state)) {}
PerformanceAnalyser::Run::Run(Run&& other) noexcept = default;
PerformanceAnalyser::Run& PerformanceAnalyser::Run::operator=(Run&& other) noexcept = default;
PerformanceAnalyser::Run::~Run() = default;

void PerformanceAnalyser::Run::complete() {
  if (state_) complete(std::chrono::steady_clock::now() - state_->begin);
}

void PerformanceAnalyser::Run::complete(std::chrono::nanoseconds time) {
  if (!state_) return;
  refuse_negative(time);
  state_->analysis->complete(state_->started, state_->elements, time);
  state_.reset();
}

PerformanceAnalyser::PerformanceAnalyser() : analysis_(std::make_shared<detail::Analysis>()) {}

PerformanceAnalyser::PerformanceAnalyser(std::shared_ptr<detail::Analysis> analysis) noexcept
    : analysis_(std::move(analysis)) {}

PerformanceAnalyser::Run PerformanceAnalyser::start_execution(std::string_view strategy,
                                                              std::uint64_t elements,
                                                              std::string_view workload) const {
  return Run(
      std::make_unique<Run::State>(analysis_, execution_names(strategy, workload), elements));
}

PerformanceAnalyser::Run PerformanceAnalyser::start_reduction(std::string_view operation,
                                                              std::uint64_t elements,
                                                              std::string_view strategy) const {
  return Run(
      std::make_unique<Run::State>(analysis_, reduction_names(operation, strategy), elements));
}

void PerformanceAnalyser::record_execution(std::string_view strategy, std::uint64_t elements,
                                           std::chrono::nanoseconds time,
                                           std::string_view workload) const {
  refuse_negative(time);
  analysis_->complete(analysis_->start(execution_names(strategy, workload)), elements, time);
}

void PerformanceAnalyser::record_reduction(std::string_view operation, std::uint64_t elements,
                                           std::chrono::nanoseconds time,
                                           std::string_view strategy) const {
  refuse_negative(time);
  analysis_->complete(analysis_->start(reduction_names(operation, strategy)), elements, time);
}

void PerformanceAnalyser::record_vectorised_elements(std::uint64_t count) const {
  analysis_->count_elements(count, detail::ElementsDone::vectorised);
}

void PerformanceAnalyser::record_scalar_elements(std::uint64_t count) const {
  analysis_->count_elements(count, detail::ElementsDone::scalar);
}

void PerformanceAnalyser::reset() const { analysis_->reset(); }

void PerformanceAnalyser::give_statistics(
    const detail::SnapshotSink<AnalyserStatistics>& sink) const {
  sink(analysis_->statistics());
}

void PerformanceAnalyser::give_snapshot(std::string_view key,
                                        const detail::SnapshotSink<KeyStatistics>& sink) const {
  const std::string wanted = detail::lower_case(key);
  for (const KeyStatistics& statistics : analysis_->keys()) {
    if (statistics.key == wanted) sink(statistics);
  }
}

void PerformanceAnalyser::give_snapshots(const detail::SnapshotSink<KeyStatistics>& sink) const {
  for (const KeyStatistics& statistics : analysis_->keys()) sink(statistics);
}

void PerformanceAnalyser::give_trends(const detail::SnapshotSink<KeyTrend>& sink) const {
  for (const KeyTrend& trend : detail::find_trends(analysis_->recent_runs())) sink(trend);
}

}  // namespace heddle
