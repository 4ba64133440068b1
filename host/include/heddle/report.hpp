// The faults that were found in a kernel as it ran. docs/debugging.md says what is detected.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <heddle/export.hpp>

namespace heddle {

/// Which of its own faults a kernel looks for. It needs a device with `Feature::checking`.
enum class Check {
  off,
  on,       ///< Accesses out of bounds, races, uninitialised reads, barriers and division by zero.
  with_nan  ///< Those, and the first NaN that it produces.
};

/// The enumerator's name.
[[nodiscard]] HEDDLE_API std::string_view to_string(Check check) noexcept;

/// What went wrong. Later releases may add kinds.
enum class ReportKind {
  other,
  out_of_bounds,
  race,
  uninitialised,
  barrier,
  division_by_zero,
  nan,
  assertion
};

/// In the words that reports use, such as "out of bounds".
[[nodiscard]] HEDDLE_API std::string_view to_string(ReportKind kind) noexcept;

/// One invocation at one line. Cheap to copy, and never changes.
class HEDDLE_API ReportSite {
 public:
  ReportSite(const ReportSite&) = default;
  ReportSite& operator=(const ReportSite&) = default;

  /// The line's place, from 1, and its text. What is not known is empty or 0. In a lambda kernel
  /// they are those of the generated GLSL.
  [[nodiscard]] const std::string& file() const noexcept;
  [[nodiscard]] std::uint32_t line() const noexcept;
  [[nodiscard]] const std::string& text() const noexcept;

  /// What the invocation did there, such as "writes tile[17]".
  [[nodiscard]] const std::string& action() const noexcept;

  /// Its `gl_WorkGroupID`, `gl_LocalInvocationID` and `gl_GlobalInvocationID`, as x, y and z.
  [[nodiscard]] std::array<std::uint32_t, 3> group() const noexcept;
  [[nodiscard]] std::array<std::uint32_t, 3> local() const noexcept;
  [[nodiscard]] std::array<std::uint64_t, 3> global() const noexcept;

 private:
  friend detail::Internals;
  struct Data;
  ReportSite() = default;
  std::shared_ptr<const Data> data_;
};

/// All the repeats of one fault, described by one of them. `Error::reports` gives them. Cheap to
/// copy, and never changes.
class HEDDLE_API Report {
 public:
  Report(const Report&) = default;
  Report& operator=(const Report&) = default;

  /// What went wrong.
  [[nodiscard]] ReportKind kind() const noexcept;

  /// One line that names no place, such as "race on shared tile[17]".
  [[nodiscard]] const std::string& summary() const noexcept;

  /// Empty if no variable is concerned.
  [[nodiscard]] const std::string& variable() const noexcept;

  /// How often it happened.
  [[nodiscard]] std::uint64_t count() const noexcept;

  /// The element concerned, if any, and the length of its array.
  [[nodiscard]] std::optional<std::int64_t> index() const noexcept;
  [[nodiscard]] std::optional<std::uint64_t> length() const noexcept;

  /// The first is where to look. A race has two.
  [[nodiscard]] const std::vector<ReportSite>& sites() const noexcept;

  /// For a lambda kernel, the "file:line" of its call in C++. Otherwise empty.
  [[nodiscard]] const std::string& call_site() const noexcept;

  /// All of the above for people: some lines, of which the last has no newline.
  [[nodiscard]] std::string message() const;

 private:
  friend detail::Internals;
  struct Data;
  Report() = default;
  std::shared_ptr<const Data> data_;
};

}  // namespace heddle
