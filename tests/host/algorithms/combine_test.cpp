#include <numeric>

#include "algorithm_test.hpp"

namespace heddle::test {
namespace {

HEDDLE_ALGORITHM_SUITE(Combining);

template <class T>
T plainly(Combiner combiner, T a, T b) {
  if (combiner == minimum || combiner == maximum) return (a < b) == (combiner == minimum) ? a : b;
  if constexpr (std::is_integral_v<T>) {
    const auto x = static_cast<std::uint64_t>(a), y = static_cast<std::uint64_t>(b);
    return static_cast<T>(combiner == sum ? x + y : x * y);
  }
  return combiner == sum ? a + b : a * b;
}

/// Floats are small whole numbers, and for a product 1 or -1, so that every order gives the same.
template <class T>
void check_combining(const Device& device, Combiner combiner, T identity,
                     std::span<const std::size_t> counts) {
  const std::int64_t most = std::is_integral_v<T> ? INT64_MAX : combiner == product ? 1 : 50;
  for (const std::size_t count : counts) {
    SCOPED_TRACE(testing::Message() << to_string(scalar_type_of<T>) << ", combiner "
                                    << static_cast<int>(combiner) << ", " << count << " elements");
    std::vector<T> values = random_numbers<T>(count + 1, -most, most);
    for (T& value : values) {
      if constexpr (std::is_integral_v<T>) value |= 1;
      if (value == 0) value = 1;
    }
    std::vector<T> running{identity};
    for (const T value : std::span(values).subspan(1)) {
      running.push_back(plainly(combiner, running.back(), value));
    }
    const auto input = device.runtime().buffer(values).slice(1);
    const auto output = device.runtime().template buffer<T>(count);
    EXPECT_EQ(reduce(device, Buffer<const T>(input), combiner), running.back());
    exclusive_scan(device, input, output, combiner);
    EXPECT_TRUE(std::ranges::equal(output.read(), std::span(running).first(count)));
    output.copy_from(input);
    inclusive_scan(device, output, output, combiner);
    EXPECT_TRUE(std::ranges::equal(output.read(), std::span(running).subspan(1)));
  }
}

TEST_P(Combining, EveryLengthGivesWhatALoopDoes) {
  check_combining<std::uint32_t>(device, sum, 0, lengths);
  // More tiles than there are workgroups.
  check_combining<std::uint32_t>(device, sum, 0, std::array<std::size_t, 1>{2'700'001});
}

TEST_P(Combining, EveryTypeAndCombinerGivesWhatALoopDoes) {
  constexpr std::array<std::size_t, 2> counts{0, 40'003};
  check_combining<std::int32_t>(device, product, 1, counts);
  check_combining<std::int32_t>(device, maximum, INT32_MIN, counts);
  check_combining<std::uint32_t>(device, minimum, UINT32_MAX, counts);
  check_combining<std::int64_t>(device, minimum, INT64_MAX, counts);
  check_combining<std::int64_t>(device, sum, 0, counts);
  check_combining<std::uint64_t>(device, maximum, 0, counts);
  check_combining<std::uint64_t>(device, product, 1, counts);
  check_combining<float>(device, sum, 0, counts);
  check_combining<float>(device, minimum, HUGE_VALF, counts);
  check_combining<double>(device, product, 1, counts);
  check_combining<double>(device, maximum, -HUGE_VAL, counts);
}

TEST_P(Combining, AFloatSumIsAccurateAndHasTheSameBitsOnEveryRun) {
  std::vector<float> values = random_numbers<float>(300'007, 1, 1'000'000);
  for (float& value : values) value /= 7;
  const double exact = std::accumulate(values.begin(), values.end(), 0.0);
  const auto input = runtime.buffer(values);
  const Device one = runtime.select(GetParam().backend).device.value();
  const float first = reduce(one, input);
  EXPECT_NEAR(first, exact, exact * 1e-6);
  for (int run = 0; run < 10; ++run) EXPECT_EQ(reduce(one, input), first);
  EXPECT_EQ(runtime.metrics().analyser().snapshot("reduction_sum_xlarge").value().runs, 11U);
}

TEST_P(Combining, TransformReduceTakesALambdaAndItsArguments) {
  for (const int count : {0, 1, 2049, 10'000}) {
    const auto xs = random_numbers<int>(count, -1000, 1000);
    const auto x = runtime.buffer(xs);
    std::int64_t squares = 0;
    for (const int value : xs) squares += std::int64_t{value} * value * 3'000'000;
    EXPECT_EQ(transform_reduce(device, {-5, count - 5}, sum, x, std::int64_t{3'000'000},
                               [](auto i, auto a, auto k) { return k * a[i + 5] * a[i + 5]; }),
              squares);
    EXPECT_EQ(
        transform_reduce(device, {0, count}, sum, to(xs), [](auto i, auto a) { return a[i] > 0; }),
        std::ranges::count_if(xs, [](int value) { return value > 0; }));
  }
  EXPECT_EQ(transform_reduce(runtime, {3, 90}, minimum, [](auto i) { return abs(i - 40.25F); }),
            0.25F);
}

TEST_P(Combining, ResultsStayOnTheDeviceAndGraphsReplayThem) {
  const auto x = runtime.buffer<float>(5000);
  const auto results = runtime.buffer<float>(2);
  const Graph graph = runtime.record([&] {
    reduce_async(device, x, results.slice(0, 1), maximum);
    transform_reduce_async(device, {0, x.size()}, results.slice(1, 1), sum, x, results.slice(0, 1),
                           [](auto i, auto a, auto most) { return a[i] * most[0]; });
    inclusive_scan(device, x, x);
  });
  x.fill(1);
  graph.launch();
  x.fill(2);
  graph.launch().wait();
  if (device.id() != "auto") {
    EXPECT_EQ(runtime.metrics().devices().at(0).bytes_from_device, 0U);
  }
  EXPECT_THAT(results.read(), testing::ElementsAre(2, 20000));
  EXPECT_EQ(x.read().back(), 10000);
}

TEST_P(Combining, OverlapsAndEarlyExitsAreRefused) {
  const auto all = runtime.buffer<int>(4);
  const auto refused = [](const std::string& part, const std::function<void()>& call) {
    expect_error(ErrorCode::invalid_argument, {part}, call);
  };
  refused("partly overlap", [&] { inclusive_scan(device, all.slice(1), all.slice(0, 3)); });
  refused("overlap", [&] { sort(device, all, all); });
  refused("overlap", [&] { copy_if(device, all, all, [](auto x) { return x; }); });
  for (const auto leave : {return_, break_}) {
    refused(leave == return_ ? "return_" : "break_", [&] {
      std::ignore = transform_reduce(device, {0, 4}, sum, [&](auto i) {
        if_(i == 1, leave);
        return i;
      });
    });
  }
}

TEST_P(Combining, BuffersOfTheWrongLengthAreRefused) {
  const auto three = runtime.buffer<int>(3);
  expect_error(ErrorCode::invalid_argument, {"reduce", "3 elements", "1"},
               [&] { reduce_async(device, three, three); });
  expect_error(ErrorCode::invalid_argument, {"scan", "2 elements", "3"},
               [&] { inclusive_scan(device, three, three.slice(1)); });
  expect_error(ErrorCode::invalid_argument, {"sort", "values"},
               [&] { sort(device, three, runtime.buffer<float>(2)); });
}

}  // namespace
}  // namespace heddle::test
