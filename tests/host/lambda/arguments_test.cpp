#include <heddle/heddle.hpp>

#include "kernels/on_target.hpp"

namespace heddle::test {
namespace {

using testing::Each;
using testing::ElementsAre;

class LambdaArguments : public OnTarget {
 protected:
  [[nodiscard]] DeviceMetrics moved() const { return runtime.metrics().devices().at(0); }
};
INSTANTIATE_TEST_SUITE_P(On, LambdaArguments, testing::ValuesIn(targets()),
                         testing::PrintToStringParamName());

TEST_P(LambdaArguments, RangesStartAnywhereAndTheFirstIsOutermost) {
  const auto grid = runtime.buffer<int>(std::size_t{3} * 5 * 70 + 1);
  parallel_for(device, {-1, 2}, {10U, 15L}, Range(-69, 1), shaped(grid.slice(1), 3, 5, 70),
               [](auto i, auto j, auto k, auto a) {
                 a(i + 1, j - 10, k + a.extent(2) - 1) += i * 10000 + j * 100 + k + a.size();
               });
  std::vector<int> wanted{0};
  for (int i = -1; i < 2; ++i) {
    for (int j = 10; j < 15; ++j) {
      for (int k = -69; k < 1; ++k) wanted.push_back(i * 10000 + j * 100 + k + 1050);
    }
  }
  EXPECT_EQ(grid.read(), wanted);
}

TEST_P(LambdaArguments, ARangeMayBeEmptyOrLongOrAtTheEndsOfAnInt) {
  const auto count = [&](Range outer, Range inner) {
    std::vector<int> seen{0, INT32_MIN};
    parallel_for(device, outer, inner, to_from(seen),
                 [](auto, auto j, auto s) { atomic_add(s[0], 1), atomic_max(s[1], j); });
    return seen;
  };
  EXPECT_THAT(count({0, 5}, {3, 3}), ElementsAre(0, INT32_MIN));
  EXPECT_THAT(count({5, -5}, {0, 3}), ElementsAre(0, INT32_MIN));
  EXPECT_THAT(count({0, 600000}, {0, 1}), ElementsAre(600000, 0));
  EXPECT_THAT(count({INT32_MIN, INT32_MIN + 2}, {INT32_MAX - 3, INT32_MAX}),
              ElementsAre(6, INT32_MAX - 1));
  expect_error(ErrorCode::limit_exceeded, {"arguments_test.cpp:", "4294967296"},
               [&] { count({0, 1}, {0, 1ULL << 32}); });
}

TEST_P(LambdaArguments, ThirteenBuffersAndMoreScalarsThanPushConstantsHold) {
  const auto of = [&](auto value) { return runtime.buffer(std::vector(3, value)); };
  const auto sum = runtime.buffer<double>(3);
  const auto add_all = [](auto i, auto out, auto... terms) {
    const auto value_of = [&](const auto& term) {
      if constexpr (requires { term[i]; }) {
        return cast<double>(term[i]);
      } else {
        return cast<double>(term);
      }
    };
    out[i] = (value_of(terms) + ...);
  };
  parallel_for(device, {0, 3}, sum, of(1), of(2U), of(3.0F), of(4.0), of(std::int8_t{-5}),
               of(std::uint8_t{6}), of(std::int16_t{-7}), of(std::uint16_t{8}), of(9L), of(10UL),
               of(Half(0.5)), Buffer<const float>(of(12.0F)), true, std::int8_t{-100}, Half(0.25),
               1ULL << 40, add_all);
  EXPECT_THAT(sum.read(), Each(43.5 - 98.75 + 0x1p40));
  parallel_for(device, {0, 3}, sum, 'a', std::array<double, 20>{1, 2, 3}, 0.5F,
               std::array<float, 3>{10, 20, 30}, add_all);
  EXPECT_THAT(sum.read(), ElementsAre(108.5, 119.5, 130.5));
}

TEST_P(LambdaArguments, OnlyTheCopiesThatAreNamedAreMade) {
  const std::vector<float> in(100, 1);
  std::array<float, 10> out{};
  std::vector<float> both(1000, 2);
  parallel_for(device, {0, 10}, to(in), from(out), to_from(std::span(both)),
               [](auto i, auto a, auto b, auto c) { c[i] += b[i] = a[i] + 1; });
  EXPECT_THAT(out, Each(2));
  EXPECT_EQ(both[9] + both[10], 6);
  // A device may bring back a whole buffer that a kernel can write.
  EXPECT_EQ(moved().bytes_to_device, GetParam().is_cpu() ? 0U : 4400U);
  EXPECT_EQ(moved().bytes_from_device, GetParam().is_cpu() ? 0U : 4040U);
}

TEST_P(LambdaArguments, MappedElementsStayOnTheDeviceForTheirScope) {
  std::vector<int> values(6, 1);
  {
    const ScopedBuffer mapped(runtime, to_from(values));
    for (int pass = 0; pass < 5; ++pass) {
      parallel_for(device, {0, 6}, mapped, [](auto i, auto a) { a[i] *= 2; });
    }
    parallel_for(device, {0, 2}, shaped(mapped, 2, 3), [](auto i, auto a) { a(i, 1) = i; });
  }
  EXPECT_THAT(values, ElementsAre(32, 0, 32, 32, 1, 32));
  EXPECT_EQ(moved().bytes_to_device + moved().bytes_from_device, GetParam().is_cpu() ? 0U : 48U);
}

TEST_P(LambdaArguments, NewValuesRangesAndShapesNeverRecompile) {
  const auto buffer = runtime.buffer<float>(24);
  const int line = __LINE__ + 2;
  for (const int rows : {1, 2, 3, 4, 6, 8, 12, 24, 2, 1}) {
    parallel_for(device, {0, rows}, {0, 24 / rows}, shaped(buffer, rows, 24 / rows), rows,
                 [](auto i, auto j, auto a, auto value) { a(i, j) += value; });
  }
  EXPECT_THAT(buffer.read(), Each(63));
  EXPECT_EQ(moved().cache_misses + moved().memory_cache_hits, 1U);
  const KernelMetrics kernel = runtime.metrics().kernels().at(0);
  EXPECT_EQ(kernel.launches, 10U);
  EXPECT_THAT(kernel.name, testing::AnyOf("arguments_test.cpp:" + std::to_string(line),
                                          "arguments_test.cpp:" + std::to_string(line + 1)));
}

TEST_P(LambdaArguments, AWindowHasTheIndicesOfTheWholeArray) {
  const auto part = runtime.buffer<int>(6);
  const auto line = runtime.buffer(std::vector{100, 200});
  const auto run = [&](int first, int rows, int count) {
    parallel_for(device, {first - 1, first + count}, {0, 3}, window(part, first, rows, 3),
                 window(line, first, rows), [](auto i, auto j, auto a, auto b) {
                   a(i, j) = b[i] + b(i) + a.extent(0) + b.size();
                   a[i * 3 + j] += a.size() + j;
                 });
    return part.read();
  };
  EXPECT_THAT(run(5, 10, 3), ElementsAre(250, 251, 252, 450, 451, 452));
  EXPECT_THAT(run(0, 2, 2), ElementsAre(210, 211, 212, 410, 411, 412));
  EXPECT_EQ(moved().cache_misses + moved().memory_cache_hits, 1U);
  expect_error(ErrorCode::invalid_argument, {"from row 9", "10 x 3"}, [&] { run(9, 10, 1); });
  expect_error(ErrorCode::limit_exceeded, {"a(i, j)"}, [&] { run(0, INT32_MAX, 1); });

  // Row 0 is 2^32 elements before the part, which an int would wrap to the part's start.
  const auto row = runtime.buffer<int>(4);
  parallel_for(device, {1 << 30, (1 << 30) + 1}, window(row, 1 << 30, INT32_MAX, 2, 2),
               [](auto i, auto a) { a(i, 1, 0) = 7, a(0, 0, 0) = 9; });
  EXPECT_THAT(row.read(), ElementsAre(0, 0, 7, 0));
}

TEST_P(LambdaArguments, TheNameAndTheBlockCanBeSet) {
  const auto buffer = runtime.buffer<int>(6);
  const auto body = [](auto i, auto j, auto a) { a[i * 3 + j] = 1; };
  const std::string name = "a \"name\" */ with\n#error in it";
  parallel_for(Loop(runtime).set_name(name).set_block({4, 2}), {0, 2}, {0, 3}, buffer, body).wait();
  EXPECT_THAT(buffer.read(), Each(1));
  EXPECT_EQ(runtime.metrics().kernels().at(0).name, name);
  EXPECT_EQ(runtime.metrics().kernels().at(0).elements, 8U);
  expect_error(ErrorCode::invalid_argument, {"more dimensions"}, [&] {
    parallel_for(Loop(device).set_block({2, 2, 2}), {0, 2}, {0, 3}, buffer, body);
  });
  expect_error(ErrorCode::invalid_argument, {"6 elements", "2 x 4"},
               [&] { parallel_for(device, {0, 2}, {0, 3}, shaped(buffer, 2, 4), body); });
}

TEST_P(LambdaArguments, AGraphReplaysItWithNewScalarsAndBuffers) {
  const auto first = runtime.buffer<float>(2);
  const auto second = runtime.buffer<float>(2);
  const Placeholder step(Vec<float, 2>{1, 2});
  const Graph graph = runtime.record([&] {
    parallel_for(device, {0, 2}, first, step,
                 [](auto i, auto a, auto by) { a[i] += by.y * i + by.x; });
  });
  graph.launch();
  graph.launch({{step, {10, 20}}});
  graph.launch({{first, second}});
  EXPECT_THAT(first.read(), ElementsAre(11, 33));
  EXPECT_THAT(second.read(), ElementsAre(1, 3));
}

}  // namespace
}  // namespace heddle::test
