// The primitives extension, against the plainest loops.
#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

#include <heddle/abi/extensions/primitives.h>

#include "rules/rules.hpp"

namespace heddle::conformance {
namespace {

/// Each is a number's bytes, zero-extended.
using Numbers = std::vector<std::uint64_t>;

struct NumberType {
  heddle_scalar_type id;
  std::size_t size;
  bool is_float;
  std::uint64_t (*from)(double value);
  std::uint64_t (*combine)(heddle_combiner how, std::uint64_t a, std::uint64_t b);
  std::uint64_t (*identity)(heddle_combiner how);
  bool (*less)(std::uint64_t a, std::uint64_t b);
};

/// `Bits` is the unsigned type of the same size.
template <class T, class Bits>
struct Arithmetic {
  using Limits = std::numeric_limits<T>;
  static constexpr bool is_float = std::is_floating_point_v<T>;
  static T value(std::uint64_t bits) { return std::bit_cast<T>(static_cast<Bits>(bits)); }
  static std::uint64_t bits(T number) { return std::bit_cast<Bits>(number); }

  static std::uint64_t from(double given) {
    return bits(is_float ? static_cast<T>(given)
                         : static_cast<T>(static_cast<std::int64_t>(given)));
  }

  static std::uint64_t combine(heddle_combiner how, std::uint64_t a, std::uint64_t b) {
    switch (how) {
      case HEDDLE_COMBINE_SUM: return is_float ? bits(value(a) + value(b)) : Bits(a + b);
      case HEDDLE_COMBINE_PRODUCT: return is_float ? bits(value(a) * value(b)) : Bits(a * b);
      case HEDDLE_COMBINE_MINIMUM: return less(b, a) ? b : a;
      default: return less(a, b) ? b : a;
    }
  }

  static std::uint64_t identity(heddle_combiner how) {
    const T greatest = is_float ? Limits::infinity() : Limits::max();
    const T least = is_float ? T(0) - Limits::infinity() : Limits::min();
    return bits(std::array{T(0), T(1), greatest, least}.at(how));
  }

  static bool less(std::uint64_t a, std::uint64_t b) {
    const auto side = [](T x) { return std::isnan(x) ? (std::signbit(x) ? -1 : 1) : 0; };
    const T x = value(a), y = value(b);
    return side(x) != side(y) ? side(x) < side(y) : x < y;
  }

  static constexpr NumberType type(heddle_scalar_type id) {
    return {id, sizeof(T), is_float, from, combine, identity, less};
  }
};

constexpr NumberType number_types[] = {
    Arithmetic<std::int32_t, std::uint32_t>::type(HEDDLE_SCALAR_INT32),
    Arithmetic<std::uint32_t, std::uint32_t>::type(HEDDLE_SCALAR_UINT32),
    Arithmetic<std::int64_t, std::uint64_t>::type(HEDDLE_SCALAR_INT64),
    Arithmetic<std::uint64_t, std::uint64_t>::type(HEDDLE_SCALAR_UINT64),
    Arithmetic<float, std::uint32_t>::type(HEDDLE_SCALAR_FLOAT32),
    Arithmetic<double, std::uint64_t>::type(HEDDLE_SCALAR_FLOAT64)};

constexpr std::size_t primitive_length = 301;

Words words_of(const NumberType& type, const Numbers& numbers) {
  Words words(numbers.size() * type.size / 4);
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    std::memcpy(&words[i * type.size / 4], &numbers[i], type.size);
  }
  return words;
}

/// The integers are odd and wrap. The floats combine exactly, in any order.
Numbers numbers_for(const NumberType& type, heddle_combiner how) {
  Numbers numbers;
  for (std::size_t i = 0; i < primitive_length; ++i) {
    const double sign = i % 3 == 1 ? -1 : 1, small = double(i * 7 % 23 + 1);
    const double factor = i % 50 == 0 ? 2 : 1;
    const double real = how == HEDDLE_COMBINE_PRODUCT ? factor : small + 1.0 / 1024;
    numbers.push_back(type.from(sign * (type.is_float ? real : small * 80'000'000 + 1)));
  }
  return numbers;
}

Reply try_primitive(Probe& probe, heddle_primitive_request request, Kernel& made) {
  const auto* calls =
      static_cast<const heddle_primitives_calls*>(probe.need_extension(HEDDLE_PRIMITIVES_NAME));
  request.struct_size = sizeof request;
  made.info = {.struct_size = sizeof made.info};
  return probe.call([&](auto* error) {
    return calls->load(probe.device(), &request, &made.handle, &made.info, error);
  });
}

Kernel primitive(Probe& probe, const heddle_primitive_request& request) {
  probe.need(HEDDLE_FEATURE_PRIMITIVES, "PRIMITIVES");
  Kernel made;
  probe.require_status("loading a primitive", try_primitive(probe, request, made));
  probe.own(made.handle);
  probe.require(std::ranges::count(made.info.workgroup_size, 1U) == 3,
                "a primitive's workgroup size is not 1");
  return made;
}

void check_reduce(Probe& probe) {
  for (const NumberType& type : number_types) {
    for (heddle_combiner how = HEDDLE_COMBINE_SUM; how <= HEDDLE_COMBINE_MAXIMUM; ++how) {
      const std::string what = spell("combiner ", how, " on type ", type.id);
      const Kernel reduce =
          primitive(probe, {.kind = HEDDLE_PRIMITIVE_REDUCE, .number = type.id, .combiner = how});
      const Buffer result = probe.upload(words_of(type, {12345}));
      std::uint64_t total = type.identity(how);
      probe.run(reduce, {{}, result.whole()});
      probe.require_equal(what + ", of nothing", probe.download(result), words_of(type, {total}));
      const Numbers numbers = numbers_for(type, how);
      for (const std::uint64_t number : numbers) total = type.combine(how, total, number);
      probe.run(reduce, {probe.upload(words_of(type, numbers)).whole(), result.whole()});
      probe.require_equal(what, probe.download(result), words_of(type, {total}));
    }
  }
}

void check_scan(Probe& probe) {
  for (const NumberType& type : number_types) {
    for (heddle_combiner how = HEDDLE_COMBINE_SUM; how <= HEDDLE_COMBINE_MAXIMUM; ++how) {
      const Numbers numbers = numbers_for(type, how);
      Numbers totals = {type.identity(how)};
      for (const std::uint64_t next : numbers)
        totals.push_back(type.combine(how, totals.back(), next));
      for (const bool inclusive : {false, true}) {
        const heddle_primitive_kind kind =
            inclusive ? HEDDLE_PRIMITIVE_INCLUSIVE_SCAN : HEDDLE_PRIMITIVE_EXCLUSIVE_SCAN;
        const std::string what = spell("kind ", kind, " with combiner ", how, " on type ", type.id);
        const Kernel scan = primitive(probe, {.kind = kind, .number = type.id, .combiner = how});
        const Words expected =
            words_of(type, {totals.begin() + inclusive, totals.end() - !inclusive});
        const Buffer source = probe.upload(words_of(type, numbers));
        const Buffer target = probe.buffer(source.size);
        Batch& batch = probe.batch();
        batch.dispatch(scan, {{}, {}}, {});
        batch.dispatch(scan, {source.whole(), target.whole()}, {});
        // A second scan in place would show, so this also finds one that heeds the grid.
        batch.dispatch(scan, {source.whole(), source.whole()}, {}, {3, 2, 1});
        if (probe.has(HEDDLE_FEATURE_PARTIAL_DISPATCH)) {
          heddle_dispatch& rest =
              batch.dispatch(scan, {source.whole(), source.whole()}, {}, {2, 1, 1});
          rest.first_group[0] = rest.group_count[0] = 1;
        }
        probe.run(batch);
        probe.require_equal(what, probe.download(target), expected);
        probe.require_equal(what + ", in place", probe.download(source), expected);
      }
    }
  }
}

void check_compact(Probe& probe) {
  const Kernel compact = primitive(probe, {.kind = HEDDLE_PRIMITIVE_COMPACT, .item_size = 12});
  Words keep, kept;
  for (std::uint32_t i = 0; i < primitive_length; ++i) {
    keep.push_back(i % 7 < 3);
    if (keep.back() != 0) kept.insert(kept.end(), {3 * i, 3 * i + 1, 3 * i + 2});
  }
  const Buffer items = probe.upload(count_from(0, 3 * primitive_length));
  for (const std::size_t room : {kept.size(), std::size_t{30}}) {
    const Buffer target = probe.upload(Words(kept.size())), count = probe.upload({0});
    probe.run(
        compact,
        {items.whole(), probe.upload(keep).whole(), {target.handle, 0, room * 4}, count.whole()});
    Words expected(kept.data(), kept.data() + room);
    expected.resize(kept.size());
    probe.require_equal("the items that were kept", probe.download(target), expected);
    probe.require_equal("their number", probe.download(count), {std::uint32_t(kept.size() / 3)});
  }
  const Buffer count = probe.upload({9});
  probe.run(compact, {{}, {}, {}, count.whole()});
  probe.require_equal("the number kept of no items", probe.download(count), {0});
}

void check_sort(Probe& probe) {
  for (const NumberType& type : number_types) {
    Numbers keys = numbers_for(type, HEDDLE_COMBINE_SUM);
    if (type.is_float) {
      const double nan = std::nan("");
      for (const double odd : {nan, 0.0, HUGE_VAL, -0.0, -HUGE_VAL, -nan, 0.0}) {
        keys.push_back(type.from(odd));
      }
    }
    Words order = count_from(0, keys.size());
    const Buffer items = probe.upload(order);
    std::ranges::sort(order, [&](std::uint32_t a, std::uint32_t b) {
      return type.less(keys[a], keys[b]) || (!type.less(keys[b], keys[a]) && a < b);
    });
    Numbers sorted;
    for (const std::uint32_t place : order) sorted.push_back(keys[place]);
    for (const std::uint32_t item_size : {0U, 4U}) {
      const Buffer numbers = probe.upload(words_of(type, keys));
      const Kernel sort = primitive(
          probe, {.kind = HEDDLE_PRIMITIVE_SORT, .number = type.id, .item_size = item_size});
      probe.run(sort, {{}, {}, {}, {}});
      probe.run(sort, {numbers.whole(), item_size == 0 ? heddle_slot{} : items.whole(),
                       probe.buffer(numbers.size).whole(),
                       item_size == 0 ? heddle_slot{} : probe.buffer(items.size).whole()});
      probe.require_equal(spell("numbers of type ", type.id), probe.download(numbers),
                          words_of(type, sorted));
    }
    probe.require_equal(spell("items by type ", type.id), probe.download(items), order);
  }
}

void check_repeatability(Probe& probe) {
  const Kernel sum =
      primitive(probe, {.kind = HEDDLE_PRIMITIVE_REDUCE, .number = HEDDLE_SCALAR_FLOAT32});
  Words words(1 << 18);
  for (std::uint32_t i = 0; i < words.size(); ++i) {
    words[i] = std::bit_cast<std::uint32_t>(1.0F / static_cast<float>(i % 1000 + 3));
  }
  const Buffer numbers = probe.upload(words), result = probe.buffer(4);
  Words first;
  for (int round = 0; round < 5; ++round) {
    probe.run(sum, {numbers.whole(), result.whole()});
    if (round == 0) first = probe.download(result);
    probe.require_equal("the same sum again", probe.download(result), first);
  }
}

void check_unknown_primitives(Probe& probe) {
  const heddle_primitive_request unknown[] = {
      {.flags = unknown_flag, .kind = HEDDLE_PRIMITIVE_REDUCE, .number = HEDDLE_SCALAR_UINT32},
      {.kind = 1000, .number = HEDDLE_SCALAR_UINT32},
      {.kind = HEDDLE_PRIMITIVE_REDUCE, .number = HEDDLE_SCALAR_UINT32, .combiner = 1000}};
  for (const heddle_primitive_request& request : unknown) {
    Kernel made;
    probe.require_status(
        spell("flags ", request.flags, ", kind ", request.kind, ", combiner ", request.combiner),
        try_primitive(probe, request, made), HEDDLE_STATUS_UNSUPPORTED);
  }
}

}  // namespace

Rules primitive_rules() {
  return {
      {"primitives.reduce", Scope::device, "Every type and combiner reduces, also no numbers.",
       check_reduce},
      {"primitives.scan", Scope::device,
       "Every type and combiner scans, also in place, in the dispatch with workgroup 0.",
       check_scan},
      {"primitives.compact", Scope::device,
       "Kept items stay in order, and those past the room are counted and dropped.", check_compact},
      {"primitives.sort", Scope::device,
       "Sorting is stable, with -0 equal to 0 and NaNs beyond the infinities.", check_sort},
      {"primitives.repeatable", Scope::device, "The same input gives the same bits.",
       check_repeatability},
      {"primitives.unknown", Scope::device, "An unknown flag, kind or combiner gives UNSUPPORTED.",
       check_unknown_primitives}};
}

}  // namespace heddle::conformance
