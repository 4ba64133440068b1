#pragma once

#include <concepts>
#include <variant>

#include <heddle/grid.hpp>
#include <heddle/kernel_definition.hpp>
#include <heddle/report.hpp>

namespace heddle {

/// How hard the device's compiler works.
enum class Optimisation { none, o1, o2, o3, size };

/// What happens to an index that is out of bounds.
enum class Bounds {
  checked,   ///< A buffer read gives 0 and a write is dropped.
  unchecked  ///< The caller vouches for every index.
};

/// The enumerator's name.
[[nodiscard]] HEDDLE_API std::string_view to_string(Optimisation level) noexcept;
[[nodiscard]] HEDDLE_API std::string_view to_string(Bounds bounds) noexcept;

/// The value of a typed option.
using OptionValue = std::variant<bool, std::int64_t, double, std::string>;

/// A specialisation constant's name or id, and its value.
struct ConstantSetting {
  std::variant<std::string, std::uint32_t> key;
  Scalar value;
};

/// How to compile a kernel. One configuration serves every backend. A value: copies are cheap and
/// independent. A setter invalidates the references that getters gave.
class HEDDLE_API KernelConfiguration {
 public:
  KernelConfiguration();
  explicit KernelConfiguration(std::string name);
  KernelConfiguration(const KernelConfiguration&) = default;
  KernelConfiguration& operator=(const KernelConfiguration&) = default;

  /// A label that tells variants of one kernel apart in messages; empty by default.
  [[nodiscard]] const std::string& name() const noexcept;
  KernelConfiguration& set_name(std::string name);

  /// `o2` by default.
  [[nodiscard]] Optimisation optimisation() const noexcept;
  KernelConfiguration& set_optimisation(Optimisation level);

  /// The workgroups of a launch that gives no grid of its own.
  [[nodiscard]] std::optional<Dim3> grid() const noexcept;
  KernelConfiguration& set_grid(std::optional<Dim3> groups);
  KernelConfiguration& set_grid(Dim3 groups) { return set_grid(std::optional(groups)); }

  /// The workgroup size, for a source that uses `local_size_x_id` or declares none. One that
  /// contradicts the source fails to compile, with `invalid_argument`. No axis may be 0.
  [[nodiscard]] std::optional<Dim3> block() const noexcept;
  KernelConfiguration& set_block(std::optional<Dim3> size);
  KernelConfiguration& set_block(Dim3 size) { return set_block(std::optional(size)); }

  /// A subgroup size, a power of two, that the kernel gets or else fails to compile.
  [[nodiscard]] std::optional<std::uint32_t> subgroup_size() const noexcept;
  KernelConfiguration& set_subgroup_size(std::optional<std::uint32_t> size);

  /// When unset, `bounds` under `[kernels.NAME]` decides, and failing that the kernel is as safe as
  /// its device can make it. `checked` refuses a device without `Feature::bounds_safety`.
  [[nodiscard]] std::optional<Bounds> bounds() const noexcept;
  KernelConfiguration& set_bounds(std::optional<Bounds> bounds);

  /// Whether its launches look for faults, and fail with `Error::reports`. When unset, `check`
  /// under `[kernels.NAME]` decides, and then the runtime's. Asking for it here refuses a device
  /// without `Feature::checking`, and overrides `Bounds::unchecked`.
  [[nodiscard]] std::optional<Check> check() const noexcept;
  KernelConfiguration& set_check(std::optional<Check> check = Check::on);

  /// Preprocessor macros. Defining one again replaces it.
  [[nodiscard]] const TextPairs& defines() const noexcept;
  KernelConfiguration& define(std::string name, std::string value = "1");

  /// The same with an integer, or with 1 or 0 for a boolean.
  KernelConfiguration& define(std::string name, std::integral auto value) {
    return define(std::move(name), std::to_string(+value));
  }

  /// Folders that `#include` searches, in order.
  [[nodiscard]] const std::vector<std::string>& include_paths() const noexcept;
  KernelConfiguration& add_include_path(std::string folder);

  /// Specialisation constants, by name or id. Compiling converts each value to its constant's type
  /// as `Scalar::convert` does, and refuses a constant that the kernel lacks.
  [[nodiscard]] const std::vector<ConstantSetting>& constants() const noexcept;
  KernelConfiguration& set_constant(std::string name, Scalar value);
  KernelConfiguration& set_constant(std::uint32_t id, Scalar value);

  /// Options for backends. Each ignores the keys that it does not know.
  [[nodiscard]] const std::vector<std::pair<std::string, OptionValue>>& options() const noexcept;
  KernelConfiguration& set_option(std::string key, OptionValue value);

  /// For `std::size_t` and the like. A value above 2^63 - 1 is `invalid_argument`.
  template <std::unsigned_integral T>
    requires(sizeof(T) == sizeof(std::int64_t))
  KernelConfiguration& set_option(std::string key, T value) {
    return set_option(std::move(key), Scalar(value).template as<std::int64_t>());
  }

  /// False if there was no such option.
  bool remove_option(std::string_view key);

  /// An option as `bool`, `std::string`, or an integer or floating-point type. A missing key gives
  /// nothing. Another of those four kinds, or a number that does not fit, is `invalid_argument`.
  template <class T>
    requires std::is_arithmetic_v<T> || std::same_as<T, std::string>
  [[nodiscard]] std::optional<T> option(std::string_view key) const {
    using Wide = std::conditional_t<std::is_integral_v<T>, std::int64_t, double>;
    using Held = std::conditional_t<std::is_class_v<T> || std::same_as<T, bool>, T, Wide>;
    const OptionValue* value = find_option(key, Held{});
    if (value == nullptr) return std::nullopt;
    if constexpr (std::same_as<T, Held>) {
      return std::get<Held>(*value);
    } else {
      return Scalar(std::get<Held>(*value)).template as<T>();
    }
  }

 private:
  struct Data;
  [[nodiscard]] const OptionValue* find_option(std::string_view key, const OptionValue& like) const;
  std::shared_ptr<const Data> data_;
};

}  // namespace heddle
