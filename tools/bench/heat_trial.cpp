// One stencil, on a device and on a group. Each run carries on from the field that the last left.
#include <heddle/group.hpp>

#include "bench/contenders.hpp"

namespace heddle::bench {
namespace {

using WholeField = Shaped<Buffer<float>, 2>;
using SplitField = SplitBuffer<float, 2>;

Floats values_of(const WholeField& field) { return field.source.read(); }
Floats values_of(const SplitField& field) { return field.read(); }

template <class Where, class Field>
class HeatTrial final : public Trial {
 public:
  /// `make(side, values)` gives a field.
  template <class Make>
  HeatTrial(const Where& where, const Workload& workload, const Make& make)
      : where_(where),
        side_(workload.scalars.front().second.as<std::size_t>()),
        steps_(workload.launches),
        now_(make(side_, std::get<Floats>(workload.buffers.front().values))),
        next_(make(side_, std::get<Floats>(workload.buffers.front().values))) {}

  void run() override {
    Event last;
    for (std::uint32_t step = 0; step < steps_; ++step, std::swap(now_, next_)) {
      last = parallel_for(
          where_, {1, side_ - 1}, {1, side_ - 1}, now_, next_, [](auto i, auto j, auto u, auto v) {
            v(i, j) = 0.2F * (u(i, j) + u(i - 1, j) + u(i + 1, j) + u(i, j - 1) + u(i, j + 1));
          });
    }
    last.wait();
  }

  std::vector<std::byte> output() override {
    const Floats values = values_of(now_);
    return copy_of(std::as_bytes(std::span(values)));
  }

 private:
  Where where_;
  std::size_t side_;
  std::uint32_t steps_;
  Field now_;
  Field next_;
};

}  // namespace

std::unique_ptr<Trial> heat_trial(const Device& device, const Workload& workload) {
  return std::make_unique<HeatTrial<Device, WholeField>>(
      device, workload, [&](std::size_t side, const Floats& values) {
        return shaped(device.runtime().buffer(values), side, side);
      });
}

Contender heat_on_group(const std::vector<Device>& devices) {
  std::string names;
  for (const Device& device : devices) names += (names.empty() ? "" : " with ") + device.name();
  return {.description = names, .prepare = [devices](const Workload& workload) {
            const DeviceGroup group(devices);
            return std::make_unique<HeatTrial<DeviceGroup, SplitField>>(
                group, workload, [&](std::size_t side, const Floats& values) {
                  return SplitField(group, {side, side}, Halo{1}, values);
                });
          }};
}

}  // namespace heddle::bench
