#include "checker/probed_kernel.hpp"

#include <exception>
#include <list>
#include <numeric>

#include <fmt/core.h>

#include <heddle/sdk/error.hpp>

#include "checker/barriers.hpp"
#include "checker/format.hpp"
#include "checker/printout.hpp"
#include "checker/races.hpp"
#include "checker/table.hpp"

namespace heddle::cpu {
namespace {

using namespace checker;

/// What the threads of one dispatch share.
struct Scene {
  const ProbeTable& table;
  const Execution& execution;
  std::uint32_t invocations;
  std::uint32_t subgroup_size;
  /// Only for a kernel with accesses to watch.
  std::optional<RecordFormat> format;
  std::optional<BufferShadows> buffers;
  Printout printout;
  std::exception_ptr failure;

  /// In a handler. The first to fail stops the rest.
  void fail() noexcept {
    if (execution.stop.exchange(1) == 0) failure = std::current_exception();
  }
};

std::size_t count_values(const Probe& probe) {
  if (probe.kind == ProbeKind::bad_offset) return 2;
  if (probe.kind == ProbeKind::bad_index) {
    return 1 + static_cast<std::size_t>(std::ranges::count_if(probe.path, &PathStep::is_subscript));
  }
  return std::transform_reduce(probe.arguments.begin(), probe.arguments.end(), std::size_t{0},
                               std::plus(), [](PrintedType type) { return type.components; });
}

/// Runs workgroups on one thread at a time, and answers their probes.
class Observer {
 public:
  explicit Observer(Scene& scene)
      : scene_(scene), arguments_(scene.execution.arguments), barriers_(scene.invocations) {
    arguments_.probe = [](void* self, auto... what) {
      static_cast<Observer*>(self)->probe(what...);
    };
    arguments_.probe_context = this;
    if (scene.format && scene.buffers) {
      races_.emplace(scene.table, *scene.format, *scene.buffers, scene.invocations,
                     scene.subgroup_size, findings);
    }
  }

  void run(Entry entry, std::byte* scratch, std::uint32_t x, std::uint32_t y, std::uint32_t z) {
    group_ = (std::uint64_t{z} * arguments_.grid[1] + y) * arguments_.grid[0] + x;
    if (races_) races_->begin_group(group_);
    entry(&arguments_, scratch, x, x + 1, y, z);
    barriers_.end_group(group_, findings);
  }

  Findings findings;

 private:
  void probe(std::uint32_t index, std::uint32_t first_local, std::uint64_t mask,
             const std::uint64_t* values) noexcept {
    try {
      answer(index, {first_local, mask, values});
    } catch (...) {
      scene_.fail();
    }
  }

  void answer(std::uint32_t index, const ActiveLanes& lanes) {
    const Probe& probe = scene_.table.probes[index];
    switch (probe.kind) {
      case ProbeKind::bad_index:
      case ProbeKind::bad_offset: return note(HEDDLE_REPORT_OUT_OF_BOUNDS, index, lanes);
      case ProbeKind::division_by_zero: return note(HEDDLE_REPORT_DIVISION_BY_ZERO, index, lanes);
      case ProbeKind::nan: return note(HEDDLE_REPORT_NAN, index, lanes);
      case ProbeKind::assertion: return note(HEDDLE_REPORT_ASSERTION, index, lanes);
      case ProbeKind::print: return print(probe, lanes);
      case ProbeKind::arrive: return barriers_.arrive(index, lanes);
      case ProbeKind::leave: return barriers_.leave(index, lanes);
      case ProbeKind::depart:
        if (barriers_.depart(lanes) && races_) races_->pass_barrier();
        return;
      default: break;
    }
    if (!races_) return;
    if (probe.kind == ProbeKind::subgroup_barrier) return races_->pass_subgroup_barrier(lanes);
    if (probe.kind == ProbeKind::fence) return races_->pass_fence(probe, lanes);
    races_->access(index, lanes);
  }

  [[nodiscard]] std::vector<std::uint64_t> values_of(const Probe& probe, const ActiveLanes& lanes,
                                                     std::uint32_t lane) const {
    std::vector<std::uint64_t> values(count_values(probe));
    for (std::size_t i = 0; i < values.size(); ++i) {
      values[i] = lanes.values[i * scene_.table.lanes + lane];
    }
    return values;
  }

  void note(heddle_report_kind kind, std::uint32_t index, const ActiveLanes& lanes) {
    const auto describe = [&] {
      const auto lane = static_cast<std::uint32_t>(std::countr_zero(lanes.mask));
      return std::vector<Sighting>{{index,
                                    {group_, lanes.first_local + lane},
                                    values_of(scene_.table.probes[index], lanes, lane)}};
    };
    findings.add(kind, {index}, group_, describe,
                 static_cast<std::uint64_t>(std::popcount(lanes.mask)));
  }

  void print(const Probe& probe, const ActiveLanes& lanes) {
    lanes.for_each([&](std::uint32_t local, std::uint32_t lane) {
      scene_.printout.add({group_, local}, [&] {
        return format_message(probe.text, probe.arguments, values_of(probe, lanes, lane));
      });
    });
  }

  Scene& scene_;
  EntryArguments arguments_;
  BarrierWatch barriers_;
  std::optional<RaceWatch> races_;
  std::uint64_t group_ = 0;
};

/// Lends each running thread an observer.
class Observers {
 public:
  explicit Observers(Scene& scene) : scene_(scene) {}

  template <class Work>
  void with_one(const Work& work) {
    std::list<Observer> mine;
    std::unique_lock lock(mutex_);
    if (!idle_.empty()) mine.splice(mine.end(), idle_, idle_.begin());
    lock.unlock();
    if (mine.empty()) mine.emplace_back(scene_);
    work(mine.front());
    lock.lock();
    idle_.splice(idle_.begin(), mine);
  }

  [[nodiscard]] std::vector<Finding> take_findings() {
    std::vector<Finding> all;
    for (Observer& observer : idle_) observer.findings.move_into(all);
    return all;
  }

 private:
  Scene& scene_;
  std::mutex mutex_;
  std::list<Observer> idle_;
};

sdk::KernelInfo reporting(sdk::KernelInfo info) {
  info.reports = true;
  return info;
}

}  // namespace

ProbedKernel::ProbedKernel(const KernelImage& image)
    : Program(reporting(image.info), image.slot_count),
      object_(image.object, image.isa),
      needs_{image.group_cost, image.scratch_size, 1, image.keeps_denormals},
      table_(unpack_probes(image.probes)),
      workgroup_size_(image.info.workgroup_size),
      subgroup_size_(image.info.subgroup_size) {}

void ProbedKernel::run(const Execution& execution) const {
  const sdk::Dispatch& dispatch = execution.dispatch;
  Scene scene{table_, execution, workgroup_size_[0] * workgroup_size_[1] * workgroup_size_[2],
              subgroup_size_};
  if (!table_.memories.empty()) {
    scene.format.emplace(table_.probes.size(), scene.invocations, dispatch.grid);
    scene.buffers.emplace(table_, execution.arguments.bindings, *scene.format);
  }
  const auto is_stopped = [&] { return execution.stop.load(std::memory_order_relaxed) != 0; };
  Observers observers(scene);
  GridJob job(execution, needs_,
              [&](std::byte* scratch, std::uint32_t x_begin, std::uint32_t x_end, std::uint32_t y,
                  std::uint32_t z) {
                try {
                  observers.with_one([&](Observer& observer) {
                    for (std::uint32_t x = x_begin; x < x_end && !is_stopped(); ++x) {
                      observer.run(object_.entry(), scratch, x, y, z);
                    }
                  });
                } catch (...) {
                  scene.fail();
                }
              });
  execution.pool.run(job, execution.scratch);
  if (scene.failure) std::rethrow_exception(scene.failure);

  if (const std::string text = scene.printout.text(); !text.empty()) dispatch.reporter.print(text);
  const std::vector<sdk::Report> reports =
      write_reports(observers.take_findings(), table_, dispatch.grid, workgroup_size_);
  for (const sdk::Report& report : reports) dispatch.reporter.report(report);
  if (!reports.empty() && !is_stopped()) {
    throw sdk::Error(HEDDLE_STATUS_KERNEL_FAILED,
                     fmt::format("{} found", reports.size() == 1
                                                 ? "1 fault was"
                                                 : fmt::format("{} faults were", reports.size())));
  }
}

}  // namespace heddle::cpu
