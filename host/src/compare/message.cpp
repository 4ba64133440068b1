// A comparison in words.
#include <cmath>

#include <fmt/core.h>

#include "results.hpp"

namespace heddle {
namespace {

std::string tolerance_line(const CompareOptions& options) {
  if (options.absolute_tolerance() == 0 && options.relative_tolerance() == 0 &&
      options.ulp_tolerance() == 0) {
    return "tolerance: none\n";
  }
  return fmt::format(
      "tolerance: {} absolute, {} relative or {} ULP for floats; none for integers\n",
      options.absolute_tolerance(), options.relative_tolerance(), options.ulp_tolerance());
}

std::string buffer_lines(const BufferDifference& buffer, std::string_view indent) {
  if (buffer.differing() == 0) {
    return fmt::format("{}{}: identical in {} element{}\n", indent, buffer.name(),
                       buffer.elements(), buffer.elements() == 1 ? "" : "s");
  }
  const bool unbounded =
      std::isinf(buffer.max_absolute_error()) && buffer.max_ulp_error() == UINT64_MAX;
  std::string text =
      fmt::format("{}{}: {} of {} elements differ, {} beyond the tolerance\n", indent,
                  buffer.name(), buffer.differing(), buffer.elements(), buffer.beyond_tolerance());
  text += fmt::format("{}  largest error: {:.3g} absolute, {:.3g} relative, {} ULP\n", indent,
                      buffer.max_absolute_error(), buffer.max_relative_error(),
                      unbounded ? "inf" : std::to_string(buffer.max_ulp_error()));
  for (const NumberDifference& place : buffer.places()) {
    text += fmt::format("{}  {} = {}, not {}{}\n", indent, place.path(), to_string(place.found()),
                        to_string(place.expected()), place.tolerated() ? " (tolerated)" : "");
  }
  return text;
}

std::string device_lines(const DeviceComparison& each, const DeviceComparison* reference) {
  std::string text = fmt::format("{} ({})", each.device().id(), each.device().name());
  if (&each == reference) {
    text += ": the reference\n";
  } else if (each.runs() == 0) {
    text += '\n';
  } else {
    text += fmt::format(" against {}\n", reference->device().id());
    for (const BufferDifference& buffer : each.differences()) text += buffer_lines(buffer, "  ");
  }
  if (each.varying_runs() > 0) {
    text += fmt::format("  varies from run to run: {} of {} repeats differ from its first run\n",
                        each.varying_runs(), each.runs() - 1);
    for (const BufferDifference& buffer : each.variation()) text += buffer_lines(buffer, "    ");
  } else if (each.runs() > 1) {
    text += fmt::format("  the same in all {} runs\n", each.runs());
  }
  if (each.error()) {
    const std::string_view why = each.error()->what();
    text += fmt::format("  failed: {}\n", why.substr(0, why.find('\n')));
  }
  return text;
}

}  // namespace

std::string Comparison::message() const {
  std::string text = tolerance_line(data_->options);
  for (const DeviceComparison& each : devices()) text += device_lines(each, reference());
  return text;
}

}  // namespace heddle
