// What the classes of <heddle/compare.hpp> hold.
#pragma once

#include <heddle/compare.hpp>

namespace heddle::detail {

struct CompareOptionsData {
  static const CompareOptionsData& of(const CompareOptions& options) { return *options.data_; }

  double absolute = 0;
  double relative = 0;
  std::uint64_t ulp = 0;
  std::uint32_t repeats = 3;
  std::size_t max_places = 5;
  std::stop_token stop;
  std::function<void(const Device&, std::uint32_t)> progress;
};

struct NumberDifferenceData {
  std::uint64_t index = 0;
  std::string path;
  std::uint64_t offset = 0;
  Scalar expected;
  Scalar found;
  bool tolerated = false;
};

/// How far apart two numbers are.
struct Distance {
  double absolute = 0;
  double relative = 0;
  std::uint64_t ulp = 0;

  /// Keeps the larger of each.
  void raise_to(const Distance& other);
};

struct BufferDifferenceData {
  std::string name;
  std::uint64_t elements = 0;
  std::uint64_t differing = 0;
  std::uint64_t beyond_tolerance = 0;
  Distance largest;
  std::vector<NumberDifference> places;
};

struct DeviceComparisonData {
  Device device;
  std::optional<Error> error;
  std::uint64_t runs = 0;
  std::uint64_t varying_runs = 0;
  std::vector<BufferDifference> differences;
  std::vector<BufferDifference> variation;
  std::vector<std::vector<std::byte>> contents;
};

struct ComparisonData {
  std::vector<DeviceComparison> devices;
  CompareOptions options;
};

}  // namespace heddle::detail
