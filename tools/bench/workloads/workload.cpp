#include "bench/workloads/workload.hpp"

#include <bit>
#include <cstring>
#include <filesystem>
#include <random>

#include <fmt/core.h>

namespace heddle::bench {
namespace {

constexpr std::uint32_t unwritten = 0xdead0000;  // A float holds it exactly too.
constexpr std::size_t margin = 256;

template <class T>
std::optional<std::string> compare(const std::string& name, std::span<const Interval> expected,
                                   std::span<const std::byte> output) {
  if (output.size() != expected.size() * sizeof(T)) {
    return fmt::format("{} has {} bytes, not {}", name, output.size(), expected.size() * sizeof(T));
  }
  std::size_t wrong = 0;
  std::string first;
  for (std::size_t i = 0; i < expected.size(); ++i) {
    T value;
    std::memcpy(&value, &output[i * sizeof(T)], sizeof(T));
    const auto [low, high] = expected[i];
    if ((value >= low && value <= high) || wrong++ > 0) continue;
    first = fmt::format("{}[{}] is {}, not {}", name, i,
                        value == unwritten ? "unwritten" : to_string(Scalar(value)),
                        low == unwritten ? "unwritten"
                        : low == high    ? fmt::format("{}", low)
                                         : fmt::format("{:.9g} to {:.9g}", low, high));
  }
  if (wrong == 0) return std::nullopt;
  return fmt::format("{} of {} elements are wrong; {}", wrong, expected.size(), first);
}

}  // namespace

std::span<const std::byte> Data::bytes() const {
  return std::visit([](const auto& all) { return std::as_bytes(std::span(all)); }, values);
}

Words Workload::scalar_words() const {
  Words words;
  for (const auto& [name, value] : scalars) {
    words.push_back(value.type() == ScalarType::float32
                        ? std::bit_cast<std::uint32_t>(value.as<float>())
                        : static_cast<std::uint32_t>(value.as<std::int64_t>()));
  }
  return words;
}

void Workload::add_float_output(std::string name) {
  buffers.push_back({std::move(name), Floats(expected.size(), unwritten)});
}

void Workload::add_word_output(std::string name) {
  buffers.push_back({std::move(name), Words(expected.size(), unwritten)});
}

void Workload::add_margin() {
  expected.resize(expected.size() + margin, exactly(unwritten));
  std::visit([&](auto& all) { all.resize(expected.size(), unwritten); }, buffers.back().values);
}

std::optional<std::string> Workload::find_fault(std::span<const std::byte> output) const {
  const Data& data = buffers.back();
  return std::holds_alternative<Floats>(data.values)
             ? compare<float>(data.name, expected, output)
             : compare<std::uint32_t>(data.name, expected, output);
}

std::string kernel_path(std::string_view kernel) {
  for (const auto& file : std::filesystem::recursive_directory_iterator(HEDDLE_KERNEL_FOLDER)) {
    if (file.path().stem() == kernel) return file.path();
  }
  throw std::invalid_argument(fmt::format("there is no kernel called {}", kernel));
}

Words random_words(std::size_t count, std::uint32_t seed) {
  std::mt19937 engine(seed);
  Words words(count);
  for (std::uint32_t& word : words) word = static_cast<std::uint32_t>(engine());
  return words;
}

Floats random_floats(std::size_t count, float low, float high, std::uint32_t seed) {
  Floats floats;
  floats.reserve(count);
  for (const std::uint32_t word : random_words(count, seed)) {
    floats.push_back(static_cast<float>(low + (high - low) * (word * 0x1p-32)));
  }
  return floats;
}

}  // namespace heddle::bench
