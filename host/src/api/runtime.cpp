#include <fmt/core.h>

#include <heddle/metrics.hpp>

#include "auto/auto_kernel.hpp"
#include "graph/recorder.hpp"
#include "plugins/selection.hpp"
#include "reports/checking.hpp"
#include "schedule/tasks.hpp"

namespace heddle {
namespace {

using namespace detail;

Device device_of(const std::shared_ptr<Core>& core, const Choice& choice) {
  const AutoDevice* automatic =
      choice.automatic ? &core->engine().auto_devices.over(choice.devices) : nullptr;
  return Internals::make_device(core, *choice.devices.front(), automatic);
}

Device require(const std::shared_ptr<Core>& core, const SelectorList& wanted,
               const Requirements& requirements) {
  return device_of(core, require_device(core->engine().backends, wanted, requirements));
}

Selection choose(const std::shared_ptr<Core>& core, const SelectorList& wanted,
                 const Requirements& requirements) {
  Choice choice = choose_device(core->engine().backends, wanted, requirements);
  Selection selection{.passed_over = std::move(choice.passed_over)};
  if (!choice.devices.empty()) selection.device = device_of(core, choice);
  return selection;
}

/// Null for an empty buffer.
template <class... StorageArgument>
std::shared_ptr<BufferHandle> make_handle(const std::shared_ptr<Core>& core, std::size_t size,
                                          StorageArgument&... arguments) {
  core->refuse_if_forked();
  if (size == 0) return nullptr;
  return std::make_shared<BufferHandle>(core, std::make_shared<Storage>(arguments...));
}

/// `compiler` is a `Runtime` or a `Device`.
template <class Compiler>
PendingKernel compile_elsewhere(const std::shared_ptr<Core>& core, const Compiler& compiler,
                                const KernelDefinition& definition,
                                const KernelConfiguration& configuration) {
  const auto kernel = std::make_shared<Kernel>();
  return Internals::make_pending(
      plan_compile(core, [=] { *kernel = compiler.compile(definition, configuration); }), kernel);
}

template <class Compiler>
Kernel compile_unless_known(const std::shared_ptr<Core>& core, const Compiler& compiler,
                            const void* scope, std::string_view key,
                            const std::function<KernelRecipe()>& make) {
  KernelMemo& memo = core->engine().memo;
  Kernel kernel = Internals::make_kernel(core, memo.find(scope, key));
  // The settings may have another device for a kernel whose own has been lost.
  if (kernel.valid()) return kernel;
  const KernelRecipe recipe = make();
  kernel = compiler.compile(recipe.definition, recipe.configuration);
  memo.keep(scope, key, Internals::handle(kernel));
  return kernel;
}

}  // namespace

std::string_view version() noexcept { return HEDDLE_VERSION; }

Runtime::Runtime() : Runtime(RuntimeOptions()) {}

Runtime::Runtime(const RuntimeOptions& options)
    : core_(std::make_shared<Core>(Internals::options(options))) {}

Device Runtime::device(const Requirements& requirements) const {
  const Configuration& configured = core_->engine().configuration;
  return require(core_, configured.devices, with_checking(requirements, configured));
}

Device Runtime::device(std::string_view selector, const Requirements& requirements) const {
  return require(core_, {.selectors = {std::string(selector)}}, requirements);
}

Device Runtime::device_for_kernel(std::string_view name, std::optional<Check> check,
                                  std::string_view language) const {
  const Configuration& configured = core_->engine().configuration;
  return require(core_, configured.devices_for(name),
                 with_checking({.language = std::string(language)}, configured, name, check));
}

Selection Runtime::select(const Requirements& requirements) const {
  const Configuration& configured = core_->engine().configuration;
  return choose(core_, configured.devices, with_checking(requirements, configured));
}

Selection Runtime::select(std::string_view selector, const Requirements& requirements) const {
  return choose(core_, {.selectors = {std::string(selector)}}, requirements);
}

std::vector<Device> Runtime::devices() const {
  std::vector<Device> all;
  for (Backend& backend : core_->engine().backends) {
    for (Accelerator& each : backend.devices()) all.push_back(Internals::make_device(core_, each));
  }
  return all;
}

std::vector<PluginInfo> Runtime::plugins() const {
  std::vector<PluginInfo> all;
  for (const Backend& backend : core_->engine().backends) all.push_back(backend.info());
  return all;
}

std::optional<std::string> Runtime::configuration_file() const {
  return core_->engine().configuration.file;
}

std::vector<Setting> Runtime::settings() const { return core_->engine().configuration.settings; }

Kernel Runtime::compile(const KernelDefinition& definition,
                        const KernelConfiguration& configuration) const {
  // Primitives are a feature, and no device lists them as a language.
  const std::string_view written_in = definition.language();
  return device_for_kernel(definition.name(), own_check(definition, configuration),
                           written_in != detail::primitive_language ? written_in : "")
      .compile(definition, configuration);
}

PendingKernel Runtime::compile_async(const KernelDefinition& definition,
                                     const KernelConfiguration& configuration) const {
  return compile_elsewhere(core_, *this, definition, configuration);
}

Kernel Runtime::compile_once(std::string_view key,
                             const std::function<KernelRecipe()>& make) const {
  return compile_unless_known(core_, *this, nullptr, key, make);
}

void Runtime::log(LogLevel level, std::string_view message) const {
  core_->engine().log(level, message);
}

Metrics Runtime::metrics() const { return Meter::metrics(core_->engine().meter); }

AnyBuffer Runtime::buffer(ElementType element, std::size_t count, Contents contents) const {
  if (element.size == 0)
    throw Error(ErrorCode::invalid_argument, "an element's size must be above 0");
  if (count > PTRDIFF_MAX / element.size) {
    throw Error(ErrorCode::limit_exceeded,
                fmt::format("a buffer of {} elements of {} bytes is larger than memory can be",
                            count, element.size));
  }
  const std::size_t size = count * element.size;
  AnyBuffer made = Internals::make_buffer(
      make_handle(core_, size, size, contents, core_->engine().host_pool), size, element, false);
  if (Recorder::of(*core_) != nullptr && contents == Contents::zeros) {
    made.fill(std::array<std::byte, 1>{});
  }
  return made;
}

AnyBuffer Runtime::borrow_bytes(std::span<const std::byte> memory, bool read_only,
                                bool defined) const {
  // With `read_only` no handle to it allows a write.
  const std::span bytes(const_cast<std::byte*>(memory.data()), memory.size());
  return Internals::make_buffer(make_handle(core_, bytes.size(), bytes, read_only, defined),
                                bytes.size(), {}, read_only);
}

void Runtime::release_idle_memory() const {
  core_->scheduler().release_idle_memory();
  core_->engine().host_pool.trim();
}

void Runtime::wait_idle() const { core_->scheduler().wait_for_earlier_work(); }

bool DeviceInfo::has(Feature feature) const noexcept {
  return std::ranges::count(features, feature) != 0;
}

const DeviceInfo& Device::info() const noexcept {
  return state_->automatic != nullptr ? state_->automatic->info : state_->accelerator->info();
}

Kernel Device::compile(const KernelDefinition& definition,
                       const KernelConfiguration& configuration) const {
  const auto& [core, accelerator, automatic] = *state_;
  return Internals::make_kernel(
      core, automatic != nullptr ? compile_for_auto(core, *automatic, definition, configuration)
                                 : compile_on(core, *accelerator, definition, configuration));
}

PendingKernel Device::compile_async(const KernelDefinition& definition,
                                    const KernelConfiguration& configuration) const {
  return compile_elsewhere(state_->core, *this, definition, configuration);
}

Kernel Device::compile_once(std::string_view key, const std::function<KernelRecipe()>& make) const {
  return compile_unless_known(state_->core, *this, &info(), key, make);
}

Runtime Device::runtime() const noexcept { return Runtime(state_->core); }

Parameters Device::reflect(const KernelDefinition& definition,
                           const KernelConfiguration& configuration) const {
  if (state_->automatic != nullptr) {
    for (Accelerator* each : state_->automatic->candidates) {
      if (each->lost() || std::ranges::count(each->info().languages, definition.language()) == 0) {
        continue;
      }
      return reflect_kernel(*state_->core, *each, definition, configuration);
    }
  }
  return reflect_kernel(*state_->core, *state_->accelerator, definition, configuration);
}

}  // namespace heddle
