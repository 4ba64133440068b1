#include <heddle/sdk/plugin.hpp>

#include "device.hpp"
#include "runtime/machine.hpp"

namespace heddle::cpu {
namespace {

/// Offers one device: all the cores that the process may use.
class Backend final : public sdk::Backend {
 public:
  Backend(sdk::Log, const sdk::Pairs& options)
      : settings_(apply_options({.isa = best_isa()}, options)), threads_(thread_count(options)) {}

  std::vector<sdk::DeviceInfo> devices() override { return {Device::describe(settings_)}; }

  std::unique_ptr<sdk::Device> open(std::uint32_t) override {
    return std::make_unique<Device>(settings_, threads_);
  }

 private:
  CodeSettings settings_;
  std::uint32_t threads_;
};

}  // namespace
}  // namespace heddle::cpu

HEDDLE_DEFINE_PLUGIN(heddle::cpu::Backend, "cpu", HEDDLE_VERSION, "threads", "isa", "bounds")
