#include "differences.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include <fmt/core.h>

namespace heddle::detail {
namespace {

constexpr double endless = std::numeric_limits<double>::infinity();

bool is_real(ScalarType type) {
  return type == ScalarType::float16 || type == ScalarType::float32 || type == ScalarType::float64;
}

/// Its place among the numbers of its type, in rising order. The two zeros of a float share one.
std::uint64_t rank_of(Scalar number) {
  using enum ScalarType;
  const ScalarType type = number.type();
  const std::uint64_t sign = std::uint64_t{1} << (8 * size_of(type) - 1), bits = number.bits();
  if (is_real(type)) return (bits & sign) != 0 ? sign - (bits ^ sign) : sign + bits;
  return type == int8 || type == int16 || type == int32 || type == int64 ? bits ^ sign : bits;
}

/// No ULP apart if they count as equal.
Distance distance_between(Scalar expected, Scalar found) {
  const std::uint64_t from = rank_of(expected), to = rank_of(found);
  const std::uint64_t steps = std::max(from, to) - std::min(from, to);
  const auto a = expected.as<double>(), b = found.as<double>();
  if (steps == 0 || (std::isnan(a) && std::isnan(b))) return {};
  if (!std::isfinite(a) || !std::isfinite(b)) return {endless, endless, UINT64_MAX};
  // Two 64-bit integers can round to one double.
  const double absolute = is_real(expected.type()) ? std::abs(a - b) : static_cast<double>(steps);
  return {absolute, a == 0 ? endless : absolute / std::abs(a), steps};
}

/// One step on the way from a block to a number. It lives on the stack, so that a path is spelt
/// only for the few places that are listed.
struct PathStep {
  const PathStep* parent = nullptr;
  const Field* member = nullptr;  ///< Null for an index.
  std::uint64_t index = 0;

  [[nodiscard]] std::string text() const {
    const std::string before = parent != nullptr ? parent->text() : "";
    if (member == nullptr) return fmt::format("{}[{}]", before, index);
    const std::string name = member->name.empty() ? fmt::format("_{}", index) : member->name;
    return parent != nullptr ? fmt::format("{}.{}", before, name) : name;
  }
};

class DifferenceSearch {
 public:
  DifferenceSearch(std::span<const std::byte> expected, std::span<const std::byte> found,
                   const CompareOptions& options)
      : expected_(expected), found_(found), options_(options) {}

  BufferDifferenceData run(const Subject& subject) && {
    result_.name = subject.name;
    if (subject.views.size() > 1) claimed_.resize(found_.size());
    for (const View& view : subject.views) {
      for (std::size_t i = 0; i < view.members.size(); ++i) {
        visit_member({.member = &view.members[i], .index = i}, i + 1 == view.members.size());
      }
      if (std::find(claimed_.begin(), claimed_.end(), false) == claimed_.end()) break;
    }
    for (const NumberDifference& place : tolerated_) {
      if (result_.places.size() < options_.max_places()) result_.places.push_back(place);
    }
    return std::move(result_);
  }

 private:
  enum class Verdict { absent, same, tolerated, beyond };

  void visit_member(const PathStep& step, bool last) {
    const Field& member = *step.member;
    if (member.kind == Field::Kind::number || member.kind == Field::Kind::structure) {
      index_ = 0;
      return count(visit(member, member.offset, step));
    }
    // A constant may have made the last array longer than its description says.
    const bool open =
        member.kind == Field::Kind::runtime_array || (last && member.specialised_length);
    const Field& element = member.children.front();
    const std::uint64_t size = element.size();
    std::uint64_t offset = member.offset;
    for (index_ = 0; (open || index_ < member.length) && offset < found_.size(); ++index_) {
      const bool same = claimed_.empty() && size <= found_.size() - offset &&
                        std::memcmp(&expected_[offset], &found_[offset], size) == 0;
      count(same ? Verdict::same : visit(element, offset, {.parent = &step, .index = index_}));
      if (member.stride == 0) break;
      offset += member.stride;
    }
  }

  void count(Verdict element) {
    result_.elements += element >= Verdict::same ? 1 : 0;
    result_.differing += element >= Verdict::tolerated ? 1 : 0;
    result_.beyond_tolerance += element == Verdict::beyond ? 1 : 0;
  }

  /// The worst verdict on any of its numbers.
  Verdict visit(const Field& field, std::uint64_t offset, const PathStep& step) {
    Verdict worst = Verdict::absent;
    if (field.kind == Field::Kind::number) {
      for (std::uint64_t column = 0; column < field.columns; ++column) {
        for (std::uint64_t row = 0; row < field.rows; ++row) {
          worst = std::max(worst, visit_number(field, column, row, offset, step));
        }
      }
    } else if (field.kind == Field::Kind::structure) {
      for (std::size_t i = 0; i < field.children.size(); ++i) {
        const Field& child = field.children[i];
        worst = std::max(worst, visit(child, offset + child.offset, {&step, &child, i}));
      }
    } else {
      for (std::uint64_t i = 0; i < field.length && offset < found_.size(); ++i) {
        worst = std::max(worst, visit(field.children.front(), offset, {&step, nullptr, i}));
        offset += field.stride;
      }
    }
    return worst;
  }

  Verdict visit_number(const Field& field, std::uint64_t column, std::uint64_t row,
                       std::uint64_t offset, const PathStep& step) {
    offset += column * field.column_stride + row * field.row_stride;
    if (!claim(offset, size_of(field.scalar))) return Verdict::absent;
    const Scalar expected = Scalar::load(field.scalar, &expected_[offset]);
    const Scalar found = Scalar::load(field.scalar, &found_[offset]);
    const Distance distance = expected == found ? Distance() : distance_between(expected, found);
    if (distance.ulp == 0) return Verdict::same;

    result_.largest.raise_to(distance);
    const bool tolerated = is_real(field.scalar) && distance.ulp != UINT64_MAX &&
                           (distance.absolute <= options_.absolute_tolerance() ||
                            distance.relative <= options_.relative_tolerance() ||
                            distance.ulp <= options_.ulp_tolerance());
    std::vector<NumberDifference>& places = tolerated ? tolerated_ : result_.places;
    if (places.size() < options_.max_places()) {
      std::string path = step.text();
      if (field.columns > 1) {
        path += fmt::format("[{}][{}]", column, row);
      } else if (field.rows > 1) {
        path += field.rows <= 4 ? fmt::format(".{}", "xyzw"[row]) : fmt::format("[{}]", row);
      }
      places.emplace_back(
          NumberDifferenceData{index_, std::move(path), offset, expected, found, tolerated});
    }
    return tolerated ? Verdict::tolerated : Verdict::beyond;
  }

  /// Whether a number lies within the buffer, and has a byte that no earlier view has spoken for.
  bool claim(std::uint64_t offset, std::uint64_t size) {
    if (size == 0 || offset + size > found_.size()) return false;
    if (claimed_.empty()) return true;
    bool fresh = false;
    for (std::uint64_t i = offset; i < offset + size; ++i) {
      fresh = fresh || !claimed_[i];
      claimed_[i] = true;
    }
    return fresh;
  }

  std::span<const std::byte> expected_;
  std::span<const std::byte> found_;
  const CompareOptions& options_;
  /// For each byte. Empty with a single view.
  std::vector<bool> claimed_;
  /// Of the element being visited.
  std::uint64_t index_ = 0;
  std::vector<NumberDifference> tolerated_;
  BufferDifferenceData result_;
};

}  // namespace

BufferDifferenceData find_differences(const Subject& subject, std::span<const std::byte> expected,
                                      std::span<const std::byte> found,
                                      const CompareOptions& options) {
  return DifferenceSearch(expected, found, options).run(subject);
}

}  // namespace heddle::detail
