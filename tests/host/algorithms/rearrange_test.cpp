#include "algorithm_test.hpp"

namespace heddle::test {
namespace {

HEDDLE_ALGORITHM_SUITE(Rearranging);

/// Each value says where its key began, which shows whether the sort is stable.
template <class Key, class Item>
void check_sort(const Device& device, const std::vector<Key>& keys,
                Item (*item_at)(std::uint32_t)) {
  SCOPED_TRACE(testing::Message() << keys.size() << " of " << to_string(scalar_type_of<Key>));
  Words order = counting(keys.size());
  std::vector<Item> items(keys.size());
  std::ranges::transform(order, items.begin(), item_at);
  const auto key_buffer = device.runtime().buffer(keys);
  const auto item_buffer = device.runtime().buffer(items);
  sort(device, key_buffer, item_buffer);

  std::ranges::stable_sort(order, {}, [&](std::uint32_t i) { return keys[i]; });
  std::ranges::transform(order, items.begin(), item_at);
  EXPECT_TRUE(item_buffer.read() == items);
  EXPECT_TRUE(std::ranges::equal(key_buffer.read(), order, {}, {},
                                 [&](std::uint32_t i) { return keys[i]; }));
}

std::uint32_t as_word(std::uint32_t i) { return i; }

TEST_P(Rearranging, SortIsStableAtEveryLength) {
  for (const std::size_t count : lengths) {
    check_sort(device, random_numbers<std::int32_t>(count, -300, 300), as_word);
  }
  // Only one digit differs, and then none.
  check_sort(device, random_numbers<std::int32_t>(3000, 0, 255), as_word);
  check_sort(device, std::vector<std::int32_t>(3000, 7), as_word);
}

TEST_P(Rearranging, SortTakesEveryKeyAndValuesOfAnySize) {
  check_sort(
      device, random_numbers<std::uint64_t>(3000, INT64_MIN, INT64_MAX),
      +[](std::uint32_t i) { return std::array{i, ~i, 3 * i}; });
  check_sort(
      device, random_numbers<std::int64_t>(3000, -(1LL << 34), 1LL << 34),
      +[](std::uint32_t i) { return static_cast<std::uint16_t>(i); });
  std::vector<double> reals = random_numbers<double>(3000, -(1LL << 40), 1LL << 40);
  reals.insert(reals.end(), {0.0, -0.0, HUGE_VAL, 1e-30, -HUGE_VAL, 0.0, -1e-30, -0.0, -2, -1});
  check_sort(device, reals, +[](std::uint32_t i) { return 0.5 * i; });
  check_sort(device, std::vector<float>(reals.begin(), reals.end()), as_word);
}

TEST_P(Rearranging, KeysAloneAreSortedWithinTheirSlice) {
  Words keys = random_numbers<std::uint32_t>(70'000, 0, UINT32_MAX);
  const auto buffer = runtime.buffer(keys);
  sort(device, buffer.slice(1, keys.size() - 2));
  std::sort(keys.begin() + 1, keys.end() - 1);
  EXPECT_TRUE(buffer.read() == keys);
}

TEST_P(Rearranging, CopyIfKeepsTheOrderAndTouchesNothingPastTheCount) {
  for (const std::size_t count : lengths) {
    const auto values = random_numbers<int>(count, -100, 100);
    for (const int least : {-101, 30, 101}) {
      std::vector<int> wanted;
      std::ranges::copy_if(values, std::back_inserter(wanted), [&](int x) { return x >= least; });
      const auto output = runtime.buffer(std::vector(count, 999));
      EXPECT_EQ(copy_if(device, runtime.buffer(values), output, least,
                        [](auto x, auto low) { return x >= low; }),
                wanted.size());
      wanted.resize(count, 999);
      EXPECT_TRUE(output.read() == wanted) << count << " elements from " << least;
    }
  }
}

TEST_P(Rearranging, CopyIfCountsWhatHasNoRoom) {
  using Colour = std::array<std::uint8_t, 3>;
  const auto input =
      runtime.buffer(std::vector<Colour>{{1, 2, 3}, {0, 5, 6}, {7, 8, 9}, {1, 1, 1}});
  const auto output = runtime.buffer<Colour>(3);
  const auto count = runtime.buffer<std::uint32_t>(1);
  const auto has_red = [](auto colour) { return colour[0]; };
  copy_if_async(device, input, output.slice(0, 2), count, has_red);
  EXPECT_THAT(count.read(), testing::ElementsAre(3));
  EXPECT_THAT(output.read(), testing::ElementsAre(Colour{1, 2, 3}, Colour{7, 8, 9}, Colour{}));
  expect_error(ErrorCode::invalid_argument, {"3 elements pass", "room for 2"},
               [&] { copy_if(device, input, output.slice(0, 2), has_red); });
}

}  // namespace
}  // namespace heddle::test
