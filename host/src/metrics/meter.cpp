#include "metrics/meter.hpp"

#include <charconv>

#include "metrics/tallies.hpp"

namespace heddle::detail {
namespace {

std::string_view plan_text(const TextPairs& plan, std::string_view key) {
  const auto found = std::ranges::find(plan, key, &TextPairs::value_type::first);
  return found == plan.end() ? std::string_view() : found->second;
}

/// 0 unless the whole value is a number.
std::uint32_t plan_number(const TextPairs& plan, std::string_view key) {
  const std::string_view text = plan_text(plan, key);
  const char* end = text.data() + text.size();
  std::uint32_t number = 0;
  return std::from_chars(text.data(), end, number).ptr == end ? number : 0;
}

}  // namespace

DeviceTally& Meter::State::device(const DeviceInfo& info) {
  const auto found = std::ranges::find(devices, info.id, &DeviceTally::id);
  if (found != devices.end()) return *found;
  return devices.emplace_back(info, static_cast<std::uint32_t>(devices.size()), trace);
}

Meter::Meter() : state_(std::make_unique<State>()) {}

Meter::~Meter() {
  // In a child, another thread may have been halfway through changing it at the fork.
  if (state_->process.forked()) static_cast<void>(state_.release());
}

DeviceMeter& Meter::device(const DeviceInfo& info) {
  const auto lock = state_->lock();
  return state_->device(info);
}

KernelMeter& Meter::kernel(const DeviceInfo& device, std::string_view name, const TextPairs& plan) {
  const std::string_view strategy = plan_text(plan, "strategy");
  const auto lock = state_->lock();
  MeteredKernel identity{.device = state_->device(device).index(),
                         .name = std::string(name),
                         .strategy = std::string(strategy.empty() ? "unknown" : strategy),
                         .lanes = plan_number(plan, "lanes"),
                         .threads = plan_number(plan, "threads")};
  auto& known = state_->kernels_by_identity;
  if (known.size() >= max_kernels && !known.contains(identity)) identity.name.reset();
  if (const auto found = known.find(identity); found != known.end()) return *found->second;
  KernelTally& made =
      state_->kernels.emplace_back(identity, device.id, *state_->analysis, state_->trace);
  known.emplace(std::move(identity), &made);
  return made;
}

Metrics Meter::metrics(std::shared_ptr<Meter> meter) noexcept { return Metrics(std::move(meter)); }

}  // namespace heddle::detail
