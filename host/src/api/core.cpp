#include "api/core.hpp"

#include "schedule/storage.hpp"

namespace heddle::detail {
namespace {

/// How long `exit` waits for work that is still running.
constexpr std::chrono::seconds exit_grace(2);

void destroy(Engine* engine) {
  destroy_unless_exiting(*engine, [engine] { delete engine; });
}

}  // namespace

Engine::Engine(const Options& options)
    : log(options.log_sink),
      printer(options.print_sink),
      configuration(load_configuration(options)),
      host_pool(make_host_pool(configuration.pool_size)),
      backends(load_backends(find_plugins(configuration.plugin_paths, !options.isolated),
                             configuration.backend_options, log, *this)) {}

void Engine::prepare_for_exit() noexcept {
  // While there are handles, a static destructor may still want the results.
  if (orphaned) scheduler.cancel_all();
  if (!stuck) stuck = !scheduler.wait_until_idle(Scheduler::Clock::now() + exit_grace);
}

Core::~Core() {
  if (forked()) return;
  if (engine_->scheduler.wait_until_idle(Scheduler::Clock::time_point())) {
    destroy(engine_);
    return;
  }
  const auto finish = [engine = engine_] {
    engine->scheduler.wait_until_idle(std::nullopt);
    destroy(engine);
  };
  engine_->orphaned = true;
  try {
    listen_for_exit(*engine_);
    std::thread(finish).detach();
  } catch (const std::exception&) {
    finish();
  }
}

Channel& Core::open(Accelerator& device) const {
  return scheduler().channel(device, [&] {
    DeviceMeter& meter = engine_->meter->device(device.info());
    device.open(meter, engine_->configuration.pool_size.value_or(device.info().memory_size / 4));
    if (device.shares_host_memory()) engine_->host_pool.report_to(meter);
    listen_for_exit(*engine_);
  });
}

}  // namespace heddle::detail
