#include "results.hpp"

#include <algorithm>

#include <fmt/core.h>

namespace heddle {
namespace {

detail::CompareOptionsData& own_copy(std::shared_ptr<const detail::CompareOptionsData>& data) {
  const auto copy = std::make_shared<detail::CompareOptionsData>(*data);
  data = copy;
  return *copy;
}

double checked_tolerance(double error) {
  if (error >= 0) return error;
  throw Error(ErrorCode::invalid_argument, fmt::format("a tolerance cannot be {}", error));
}

}  // namespace

void detail::Distance::raise_to(const Distance& other) {
  absolute = std::max(absolute, other.absolute);
  relative = std::max(relative, other.relative);
  ulp = std::max(ulp, other.ulp);
}

CompareOptions::CompareOptions() : data_(std::make_shared<detail::CompareOptionsData>()) {}

double CompareOptions::absolute_tolerance() const noexcept { return data_->absolute; }
double CompareOptions::relative_tolerance() const noexcept { return data_->relative; }
std::uint64_t CompareOptions::ulp_tolerance() const noexcept { return data_->ulp; }
std::uint32_t CompareOptions::repeats() const noexcept { return data_->repeats; }
std::size_t CompareOptions::max_places() const noexcept { return data_->max_places; }

CompareOptions& CompareOptions::set_absolute_tolerance(double error) {
  own_copy(data_).absolute = checked_tolerance(error);
  return *this;
}

CompareOptions& CompareOptions::set_relative_tolerance(double error) {
  own_copy(data_).relative = checked_tolerance(error);
  return *this;
}

CompareOptions& CompareOptions::set_ulp_tolerance(std::uint64_t error) {
  own_copy(data_).ulp = error;
  return *this;
}

CompareOptions& CompareOptions::set_repeats(std::uint32_t count) {
  own_copy(data_).repeats = count;
  return *this;
}

CompareOptions& CompareOptions::set_max_places(std::size_t count) {
  own_copy(data_).max_places = count;
  return *this;
}

CompareOptions& CompareOptions::set_stop_token(std::stop_token token) {
  own_copy(data_).stop = std::move(token);
  return *this;
}

CompareOptions& CompareOptions::set_progress(
    std::function<void(const Device& device, std::uint32_t run)> tell) {
  own_copy(data_).progress = std::move(tell);
  return *this;
}

NumberDifference::NumberDifference(detail::NumberDifferenceData data)
    : data_(std::make_shared<detail::NumberDifferenceData>(std::move(data))) {}

std::uint64_t NumberDifference::index() const noexcept { return data_->index; }
const std::string& NumberDifference::path() const noexcept { return data_->path; }
std::uint64_t NumberDifference::offset() const noexcept { return data_->offset; }
Scalar NumberDifference::expected() const noexcept { return data_->expected; }
Scalar NumberDifference::found() const noexcept { return data_->found; }
bool NumberDifference::tolerated() const noexcept { return data_->tolerated; }

BufferDifference::BufferDifference(detail::BufferDifferenceData data)
    : data_(std::make_shared<detail::BufferDifferenceData>(std::move(data))) {}

const std::string& BufferDifference::name() const noexcept { return data_->name; }
std::uint64_t BufferDifference::elements() const noexcept { return data_->elements; }
std::uint64_t BufferDifference::differing() const noexcept { return data_->differing; }
std::uint64_t BufferDifference::beyond_tolerance() const noexcept {
  return data_->beyond_tolerance;
}
double BufferDifference::max_absolute_error() const noexcept { return data_->largest.absolute; }
double BufferDifference::max_relative_error() const noexcept { return data_->largest.relative; }
std::uint64_t BufferDifference::max_ulp_error() const noexcept { return data_->largest.ulp; }
const std::vector<NumberDifference>& BufferDifference::places() const noexcept {
  return data_->places;
}

DeviceComparison::DeviceComparison(detail::DeviceComparisonData data)
    : data_(std::make_shared<detail::DeviceComparisonData>(std::move(data))) {}

const Device& DeviceComparison::device() const noexcept { return data_->device; }
const std::optional<Error>& DeviceComparison::error() const noexcept { return data_->error; }
std::uint64_t DeviceComparison::runs() const noexcept { return data_->runs; }
std::uint64_t DeviceComparison::varying_runs() const noexcept { return data_->varying_runs; }
const std::vector<BufferDifference>& DeviceComparison::differences() const noexcept {
  return data_->differences;
}
const std::vector<BufferDifference>& DeviceComparison::variation() const noexcept {
  return data_->variation;
}

std::span<const std::byte> DeviceComparison::contents(std::size_t buffer) const {
  if (buffer < data_->contents.size()) return data_->contents[buffer];
  throw Error(ErrorCode::invalid_argument,
              fmt::format("{} has no result for buffer {}", device().id(), buffer));
}

bool DeviceComparison::agrees() const noexcept {
  const auto close = [](const BufferDifference& each) { return each.beyond_tolerance() == 0; };
  return !error() && std::ranges::all_of(differences(), close) &&
         std::ranges::all_of(variation(), close);
}

Comparison::Comparison(detail::ComparisonData data)
    : data_(std::make_shared<detail::ComparisonData>(std::move(data))) {}

const std::vector<DeviceComparison>& Comparison::devices() const noexcept { return data_->devices; }

const DeviceComparison* Comparison::reference() const noexcept {
  for (const DeviceComparison& each : devices()) {
    if (each.runs() > 0) return &each;
  }
  return nullptr;
}

bool Comparison::agrees() const noexcept {
  return std::ranges::all_of(devices(), &DeviceComparison::agrees);
}

}  // namespace heddle
