#include "metrics/analysis.hpp"

#include <fmt/core.h>

#include <heddle/error.hpp>

namespace heddle::detail {
namespace {

void add_run(RunSource& source, std::uint64_t elements, std::chrono::nanoseconds time) noexcept {
  RunSource::OfSize& runs = source.sizes[static_cast<std::size_t>(size_class(elements))];
  runs.totals.add(elements, time);
  // Without both there is no cost for an element to take ratios of.
  if (!source.comparable || elements == 0 || time.count() == 0) return;
  runs.costs[runs.costs_seen++ % RunSource::history] =
      static_cast<float>(time.count()) / static_cast<float>(elements);
}

std::string key_of(const RunNames& names, SizeClass size) {
  return names.reduction ? fmt::format("reduction_{}_{}", names.workload, to_string(size))
                         : fmt::format("execution_{}_{}", names.strategy, to_string(size));
}

}  // namespace

void Analysis::Counts::start(const RunNames& names) noexcept {
  ++(names.reduction ? reductions_started : executions_started);
}

void Analysis::Counts::add(std::uint64_t elements, ElementsDone done) noexcept {
  if (done == ElementsDone::vectorised) add_saturating(vectorised, elements);
  if (done == ElementsDone::scalar) add_saturating(scalar, elements);
}

std::unique_lock<std::mutex> Analysis::lock() const {
  if (process_) process_->refuse_if_forked();
  return std::unique_lock(mutex_);
}

template <typename Visit>
void Analysis::for_each_used(const Visit& visit) const {
  const auto visit_sizes = [&](const RunSource& source) {
    for (std::size_t size = 0; size < source.sizes.size(); ++size) {
      const RunSource::OfSize& runs = source.sizes[size];
      if (runs.totals.runs != 0) visit(source.names, static_cast<SizeClass>(size), runs);
    }
  };
  for (const auto& source : kernels_) visit_sizes(*source);
  for (const auto& [names, source] : native_) visit_sizes(*source);
}

RunSource& Analysis::add_kernel(RunNames names, bool comparable) {
  auto source = std::make_unique<RunSource>(RunSource{std::move(names), comparable});
  const auto held = lock();
  return *kernels_.emplace_back(std::move(source));
}

void Analysis::record_launch(RunSource& source, std::uint64_t elements,
                             std::chrono::nanoseconds time, ElementsDone done) noexcept {
  const std::lock_guard held(mutex_);
  ++counts_.executions_started;
  counts_.add(elements, done);
  add_run(source, elements, time);
}

void Analysis::record_failed_launch() noexcept {
  const std::lock_guard held(mutex_);
  ++counts_.executions_started;
}

Analysis::Started Analysis::start(RunNames names) {
  const auto held = lock();
  auto found = native_.find(names);
  if (found == native_.end()) {
    if (native_.size() >= max_native_sources) {
      throw Error(ErrorCode::limit_exceeded,
                  fmt::format("the analyser has reached its limit of {} combinations of strategy "
                              "with workload or operation; reset it to record new ones",
                              max_native_sources));
    }
    auto source = std::make_shared<RunSource>(RunSource{names});
    found = native_.emplace(std::move(names), std::move(source)).first;
  }
  counts_.start(found->first);
  return {found->second, resets_};
}

void Analysis::complete(const Started& started, std::uint64_t elements,
                        std::chrono::nanoseconds time) {
  const auto held = lock();
  if (started.resets != resets_) counts_.start(started.source->names);
  add_run(*started.source, elements, time);
}

void Analysis::count_elements(std::uint64_t count, ElementsDone done) {
  const auto held = lock();
  counts_.add(count, done);
}

AnalyserStatistics Analysis::statistics() const {
  AnalyserStatistics result;
  RunTotals executions;
  const auto held = lock();
  for_each_used([&](const RunNames& names, SizeClass, const RunSource::OfSize& runs) {
    if (names.reduction) {
      result.reductions += runs.totals.runs;
      result.reductions_by_operation[names.workload] += runs.totals.runs;
    } else {
      executions.merge(runs.totals);
      result.executions_by_strategy[names.strategy] += runs.totals.runs;
    }
  });
  result.executions_started = counts_.executions_started;
  result.reductions_started = counts_.reductions_started;
  result.executions = executions.runs;
  result.elements = executions.elements;
  result.total_time = executions.total;
  result.mean_time = executions.mean();
  result.vectorised_elements = counts_.vectorised;
  result.scalar_elements = counts_.scalar;
  if (counts_.vectorised != 0) {
    const auto vectorised = static_cast<double>(counts_.vectorised);
    result.vectorised_ratio = vectorised / (vectorised + static_cast<double>(counts_.scalar));
  }
  return result;
}

std::vector<KeyStatistics> Analysis::keys() const {
  std::map<std::pair<std::string, SizeClass>, RunTotals> by_key;
  {
    const auto held = lock();
    for_each_used([&](const RunNames& names, SizeClass size, const RunSource::OfSize& runs) {
      by_key[{key_of(names, size), size}].merge(runs.totals);
    });
  }
  std::vector<KeyStatistics> result;
  for (const auto& [key, totals] : by_key) {
    result.push_back({.key = key.first,
                      .size = key.second,
                      .runs = totals.runs,
                      .elements = totals.elements,
                      .total_time = totals.total,
                      .mean_time = totals.mean(),
                      .least_time = totals.least,
                      .most_time = totals.most,
                      .elements_per_second = totals.elements_per_second()});
  }
  return result;
}

std::vector<RecentRuns> Analysis::recent_runs() const {
  std::vector<RecentRuns> result;
  const auto held = lock();
  for_each_used([&](const RunNames& names, SizeClass size, const RunSource::OfSize& runs) {
    std::vector<float> costs(std::min<std::uint64_t>(runs.costs_seen, RunSource::history));
    std::uint64_t next = runs.costs_seen - costs.size();
    for (float& cost : costs) cost = runs.costs[next++ % RunSource::history];
    result.push_back({.key = key_of(names, size),
                      .reduction = names.reduction,
                      .size = size,
                      .workload = names.workload,
                      .strategy = names.strategy,
                      .costs = std::move(costs)});
  });
  return result;
}

void Analysis::reset() {
  const auto held = lock();
  // A source with another owner has a run under way. New owners are made only under the lock.
  std::erase_if(native_, [](const auto& entry) { return entry.second.use_count() == 1; });
  for (const auto& source : kernels_) source->sizes = {};
  for (const auto& [names, source] : native_) source->sizes = {};
  counts_ = {};
  ++resets_;
}

}  // namespace heddle::detail
