#include <heddle/metrics.hpp>

#include "metrics/formats.hpp"
#include "metrics/tallies.hpp"

namespace heddle {

void Metrics::give_kernels(const detail::SnapshotSink<KernelMetrics>& sink) const {
  const auto lock = meter_->state_->lock();
  for (const detail::KernelTally& kernel : meter_->state_->kernels) {
    const KernelMetrics snapshot = kernel.snapshot();
    if (snapshot.launches != 0) sink(snapshot);
  }
}

void Metrics::give_devices(const detail::SnapshotSink<DeviceMetrics>& sink) const {
  const auto lock = meter_->state_->lock();
  for (const detail::DeviceTally& device : meter_->state_->devices) sink(device.snapshot());
}

PerformanceAnalyser Metrics::analyser() const {
  return PerformanceAnalyser(meter_->state_->analysis);
}

void Metrics::reset() const {
  const auto lock = meter_->state_->lock();
  for (detail::KernelTally& kernel : meter_->state_->kernels) kernel.reset();
  for (detail::DeviceTally& device : meter_->state_->devices) device.reset();
  meter_->state_->analysis->reset();
}

std::string Metrics::to_json() const { return detail::format_json(*this); }

std::string Metrics::to_prometheus() const { return detail::format_prometheus(*this); }

void Metrics::start_trace(std::size_t max_events) const {
  const auto lock = meter_->state_->lock();
  meter_->state_->trace.start(max_events);
  for (detail::DeviceTally& device : meter_->state_->devices) device.begin_trace();
}

void Metrics::stop_trace() const {
  meter_->state_->process.refuse_if_forked();
  meter_->state_->trace.stop();
}

bool Metrics::is_tracing() const { return meter_->state_->trace.on(); }

std::string Metrics::to_chrome_trace() const {
  meter_->state_->process.refuse_if_forked();
  const detail::RecordedTrace trace = meter_->state_->trace.copy();
  return detail::format_chrome_trace(trace, devices());
}

}  // namespace heddle
