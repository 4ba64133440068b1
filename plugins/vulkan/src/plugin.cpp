#include <fmt/core.h>

#include <heddle/sdk/plugin.hpp>

#include "device.hpp"
#include "driver/instance.hpp"

namespace heddle::vulkan {
namespace {

/// Whether an option with two values has the one that is not its default.
bool is_set(const sdk::Pairs& options, std::string_view name, std::string_view usual,
            std::string_view other) {
  const std::string_view value = sdk::find(options, name).value_or(usual);
  if (value != usual && value != other) {
    throw sdk::Error(HEDDLE_STATUS_INVALID_ARGUMENT,
                     fmt::format("{} must be {} or {}, not \"{}\"", name, usual, other, value));
  }
  return value == other;
}

class Backend final : public sdk::Backend {
 public:
  Backend(sdk::Log log, const sdk::Pairs& options) {
    const bool check_bounds = !is_set(options, "bounds", "checked", "unchecked");
    instance_ = Instance::open(log, is_set(options, "validation", "false", "true"));
    if (instance_) adapters_ = find_adapters(*instance_, check_bounds, log);
  }

  [[nodiscard]] std::vector<sdk::DeviceInfo> devices() override {
    std::vector<sdk::DeviceInfo> infos;
    for (const Adapter& adapter : adapters_) infos.push_back(describe(adapter));
    return infos;
  }

  std::unique_ptr<sdk::Device> open(std::uint32_t index) override {
    return std::make_unique<Device>(*instance_, adapters_.at(index));
  }

 private:
  std::unique_ptr<Instance> instance_;
  std::vector<Adapter> adapters_;
};

}  // namespace
}  // namespace heddle::vulkan

HEDDLE_DEFINE_PLUGIN(heddle::vulkan::Backend, "vulkan", HEDDLE_VERSION, "bounds", "validation")
