#pragma once

#include <atomic>
#include <list>

#include "auto/auto_device.hpp"
#include "cache/kernel_cache.hpp"
#include "kernels/kernel_memo.hpp"
#include "plugins/backend.hpp"
#include "schedule/scheduler.hpp"
#include "settings/configuration.hpp"

namespace heddle::detail {

/// All that one runtime owns. It can outlive the application's handles, until its work has ended.
struct Engine final : ExitListener {
  explicit Engine(const Options& options);

  void prepare_for_exit() noexcept override;

  Log log;
  Printer printer;
  Configuration configuration;
  /// Shared with the `Metrics` handles, which may outlive the runtime.
  std::shared_ptr<Meter> meter = std::make_shared<Meter>();
  MemoryPool host_pool;
  std::list<Backend> backends;
  AutoDevices auto_devices;
  /// After the backends, so that its queues and buffers go before their devices.
  Scheduler scheduler;
  /// After the scheduler, whose channels its kernels point to.
  KernelCache cache{configuration, log};
  KernelMemo memo;
  std::atomic<std::uint64_t> last_kernel_id = 0;
  /// No handle is left, so nobody can see the results of its work.
  std::atomic<bool> orphaned = false;
  /// Its work outlasted one wait at exit.
  bool stuck = false;
};

/// What the application's handles share. Work in flight never holds it, so the last to let go is
/// one of the application's threads and never a plugin's.
class Core : public std::enable_shared_from_this<Core> {
 public:
  explicit Core(const Options& options) : engine_(new Engine(options)) {}
  Core(const Core&) = delete;
  Core& operator=(const Core&) = delete;

  /// Does not wait: if work is in flight, a thread of its own destroys the engine afterwards.
  ~Core();

  [[nodiscard]] bool forked() const noexcept { return process_.forked(); }

  /// These throw in a forked child.
  void refuse_if_forked() const { process_.refuse_if_forked(); }
  [[nodiscard]] Engine& engine() const {
    process_.refuse_if_forked();
    return *engine_;
  }
  [[nodiscard]] Scheduler& scheduler() const { return engine().scheduler; }
  [[nodiscard]] Channel& open(Accelerator& device) const;

 private:
  ProcessMark process_;
  Engine* engine_;
};

}  // namespace heddle::detail
