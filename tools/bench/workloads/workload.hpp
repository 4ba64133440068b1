// One launch of a benchmark kernel with its right answer, described without reference to any device
// so that every contender gets the same work and the same check.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include <heddle/grid.hpp>
#include <heddle/scalar.hpp>

namespace heddle::bench {

using Floats = std::vector<float>;
using Words = std::vector<std::uint32_t>;

/// A buffer's contents before the launch.
struct Data {
  std::string name;
  std::variant<Floats, Words> values;

  [[nodiscard]] std::span<const std::byte> bytes() const;
};

/// The values that a correct device may give for one element, ends included.
struct Interval {
  double low = 0;
  double high = 0;
};

/// Vulkan lets an addition or multiplication round either way, so one costs a whole last place.
inline constexpr double rounding = 0x1p-23;

inline Interval exactly(double value) { return {value, value}; }
inline Interval around(double value, double error) { return {value - error, value + error}; }

struct Workload {
  /// The name of its file under kernels/, without its extension.
  std::string kernel;
  /// For people, such as "512 x 512".
  std::string size;
  Dim3 groups;
  /// How many times in a row the kernel runs.
  std::uint32_t launches = 1;
  /// In binding order. The kernel writes the last and only reads the others.
  std::vector<Data> buffers;
  /// In the order of the push constants.
  std::vector<std::pair<std::string, Scalar>> scalars;
  /// For each element of the last buffer, after those launches.
  std::vector<Interval> expected;

  /// The bits of each scalar.
  [[nodiscard]] Words scalar_words() const;

  /// Adds the output buffer, filled with a value that no kernel here gives. Set `expected` first.
  void add_float_output(std::string name);
  void add_word_output(std::string name);

  /// Lengthens the output by elements that must stay as they are. Without them, a device's bounds
  /// check would hide a guard such as `i < n` that lets too much through.
  void add_margin();

  /// Says how many elements of the output are wrong and describes the first, if any is.
  [[nodiscard]] std::optional<std::string> find_fault(std::span<const std::byte> output) const;
};

/// The file of a kernel's GLSL.
std::string kernel_path(std::string_view kernel);

/// The workgroups that cover `count` items.
inline std::uint32_t groups_for(std::uint32_t count, std::uint32_t each) {
  return (count + each - 1) / each;
}

/// The same numbers for the same seed, on every machine.
Words random_words(std::size_t count, std::uint32_t seed);
Floats random_floats(std::size_t count, float low, float high, std::uint32_t seed);

}  // namespace heddle::bench
