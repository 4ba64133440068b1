#include <fmt/core.h>

#include <heddle/error.hpp>
#include <heddle/kernel_configuration.hpp>

#include "api/shared_value.hpp"

namespace heddle {

using detail::edit;

namespace {

void replace_constant(std::vector<ConstantSetting>& constants, ConstantSetting setting) {
  std::erase_if(constants, [&](const ConstantSetting& other) { return other.key == setting.key; });
  constants.push_back(std::move(setting));
}

}  // namespace

struct KernelConfiguration::Data {
  std::string name;
  Optimisation optimisation = Optimisation::o2;
  std::optional<Dim3> grid;
  std::optional<Dim3> block;
  std::optional<std::uint32_t> subgroup_size;
  std::optional<Bounds> bounds;
  std::optional<Check> check;
  TextPairs defines;
  std::vector<std::string> include_paths;
  std::vector<ConstantSetting> constants;
  std::vector<std::pair<std::string, OptionValue>> options;
};

KernelConfiguration::KernelConfiguration() : data_(std::make_shared<Data>()) {}

KernelConfiguration::KernelConfiguration(std::string name)
    : data_(std::make_shared<Data>(Data{std::move(name)})) {}

const std::string& KernelConfiguration::name() const noexcept { return data_->name; }
Optimisation KernelConfiguration::optimisation() const noexcept { return data_->optimisation; }
std::optional<Dim3> KernelConfiguration::grid() const noexcept { return data_->grid; }
std::optional<Dim3> KernelConfiguration::block() const noexcept { return data_->block; }
std::optional<Bounds> KernelConfiguration::bounds() const noexcept { return data_->bounds; }
std::optional<Check> KernelConfiguration::check() const noexcept { return data_->check; }
const TextPairs& KernelConfiguration::defines() const noexcept { return data_->defines; }

std::optional<std::uint32_t> KernelConfiguration::subgroup_size() const noexcept {
  return data_->subgroup_size;
}

const std::vector<std::string>& KernelConfiguration::include_paths() const noexcept {
  return data_->include_paths;
}

const std::vector<ConstantSetting>& KernelConfiguration::constants() const noexcept {
  return data_->constants;
}

const std::vector<std::pair<std::string, OptionValue>>& KernelConfiguration::options()
    const noexcept {
  return data_->options;
}

KernelConfiguration& KernelConfiguration::set_name(std::string name) {
  edit(data_).name = std::move(name);
  return *this;
}

KernelConfiguration& KernelConfiguration::set_optimisation(Optimisation level) {
  edit(data_).optimisation = level;
  return *this;
}

KernelConfiguration& KernelConfiguration::set_grid(std::optional<Dim3> groups) {
  edit(data_).grid = groups;
  return *this;
}

KernelConfiguration& KernelConfiguration::set_block(std::optional<Dim3> size) {
  if (size && (size->x == 0 || size->y == 0 || size->z == 0)) {
    throw Error(ErrorCode::invalid_argument,
                fmt::format("each axis of a block must be above 0, not {} x {} x {}", size->x,
                            size->y, size->z));
  }
  edit(data_).block = size;
  return *this;
}

KernelConfiguration& KernelConfiguration::set_subgroup_size(std::optional<std::uint32_t> size) {
  if (size && !std::has_single_bit(*size)) {
    throw Error(ErrorCode::invalid_argument,
                fmt::format("a subgroup size must be a power of two, not {}", *size));
  }
  edit(data_).subgroup_size = size;
  return *this;
}

KernelConfiguration& KernelConfiguration::set_bounds(std::optional<Bounds> bounds) {
  edit(data_).bounds = bounds;
  return *this;
}

KernelConfiguration& KernelConfiguration::set_check(std::optional<Check> check) {
  edit(data_).check = check;
  return *this;
}

KernelConfiguration& KernelConfiguration::define(std::string name, std::string value) {
  detail::set_value(edit(data_).defines, std::move(name), std::move(value));
  return *this;
}

KernelConfiguration& KernelConfiguration::add_include_path(std::string folder) {
  edit(data_).include_paths.push_back(std::move(folder));
  return *this;
}

KernelConfiguration& KernelConfiguration::set_constant(std::string name, Scalar value) {
  replace_constant(edit(data_).constants, {std::move(name), value});
  return *this;
}

KernelConfiguration& KernelConfiguration::set_constant(std::uint32_t id, Scalar value) {
  replace_constant(edit(data_).constants, {id, value});
  return *this;
}

KernelConfiguration& KernelConfiguration::set_option(std::string key, OptionValue value) {
  detail::set_value(edit(data_).options, std::move(key), std::move(value));
  return *this;
}

bool KernelConfiguration::remove_option(std::string_view key) {
  // `key` may lie in the data that is about to be replaced.
  const std::string name(key);
  return std::erase_if(edit(data_).options, [&](const auto& pair) { return pair.first == name; }) !=
         0;
}

const OptionValue* KernelConfiguration::find_option(std::string_view key,
                                                    const OptionValue& like) const {
  const OptionValue* value = detail::find_value(data_->options, key);
  if (value == nullptr || value->index() == like.index()) return value;
  constexpr std::string_view kinds[] = {"a boolean", "an integer", "a floating-point number",
                                        "a string"};
  throw Error(ErrorCode::invalid_argument, fmt::format("the option '{}' is {}, not {}", key,
                                                       kinds[value->index()], kinds[like.index()]));
}

}  // namespace heddle
