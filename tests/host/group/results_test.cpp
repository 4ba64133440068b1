// A group of real devices gives what one device does, however its rows are split.
#include "host/fixture.hpp"

namespace heddle::test {
namespace {

class SplitResults : public testing::Test {
 protected:
  /// Changes the weights every other step. The last of each cycle leaves them to be measured.
  void resplit(std::size_t step) const {
    const std::vector<double> weights[] = {{1, 1, 1}, {9, 1, 20}, {0, 1, 0}, {1, 7, 2}, {}};
    if (step % 2 == 0) group.set_weights(weights[step / 2 % std::size(weights)]);
  }

  static Words scattered(std::size_t count) {
    Words words(count);
    for (std::uint32_t i = 0; i < count; ++i) words[i] = (i + 1) * 2654435761U;
    return words;
  }

  static void SetUpTestSuite() { shared_runtime.emplace(RuntimeOptions().set_check(Check::off)); }
  static void TearDownTestSuite() { shared_runtime.reset(); }

  inline static std::optional<Runtime> shared_runtime;
  const Runtime runtime = *shared_runtime;
  const Device processor = runtime.device("cpu");
  const DeviceGroup group{{processor, runtime.device("vulkan"), processor}};
};

TEST_F(SplitResults, OfALambdaOnIntegersAreExact) {
  // Its halo of 3 is wider than some shares, and it reads a buffer of another length.
  const auto body = [](auto i, auto j, auto from, auto to, auto extra, auto table) {
    const auto last = from.extent(0) - 1;
    to(i, j) += from(max(i - 3, 0), j) * 3U + from(min(i + 3, last), j) + extra[i + 1] +
                table[(i + j) % table.size()];
  };
  const auto table = runtime.buffer(scattered(5));
  constexpr std::size_t columns = 7;
  for (const std::size_t rows : {0U, 1U, 2U, 11U, 101U}) {
    const Words start = scattered(rows * columns);
    SplitBuffer<std::uint32_t, 2> a(group, {rows, columns}, Halo{3}, start);
    SplitBuffer<std::uint32_t, 2> b(group, {rows, columns}, Halo{3});
    const SplitBuffer<std::uint32_t> extra(group, {rows + 1}, Halo{1}, scattered(rows + 1));
    auto x = shaped(runtime.buffer(start), rows, columns);
    auto y = shaped(runtime.buffer<std::uint32_t>(start.size()), rows, columns);
    for (std::size_t step = 0; step < 18; ++step, std::swap(a, b), std::swap(x, y)) {
      resplit(step);
      const Range range{step % 3, step % 4 == 3 ? rows / 2 : rows};
      parallel_for(group, range, {0, columns}, a, b, extra, whole(table), body);
      parallel_for(processor, range, {0, columns}, x, y, runtime.buffer(scattered(rows + 1)), table,
                   body);
      if (step == 8 && rows > 5) {
        b.write(scattered(2 * columns), 3);
        y.source.write(scattered(2 * columns), 3 * columns);
      }
    }
    const Words expected = x.source.read();
    EXPECT_EQ(a.read(), expected) << rows << " rows";
    for (const Combiner combiner : {sum, minimum}) {
      EXPECT_EQ(reduce(a, combiner), reduce(processor, x.source, combiner)) << rows << " rows";
    }
  }
}

TEST_F(SplitResults, OfALambdaOnFloatsAreClose) {
  // Red-black, so each launch writes the buffer whose halo it reads.
  const auto body = [](auto i, auto j, auto k, auto u, auto colour) {
    if_((i + j + k) % 2 == colour,
        [&] { u(i, j, k) = 0.3F * (u(i - 1, j, k) + u(i + 1, j, k)) + 0.4F * u(i, j - 1, k); });
  };
  std::vector<float> start;
  for (const std::uint32_t word : scattered(std::size_t{23} * 5 * 3)) {
    start.push_back(static_cast<float>(word) * 0x1p-32F);
  }
  const SplitBuffer<float, 3> split(group, {23, 5, 3}, Halo{1}, start);
  const auto single = runtime.buffer(start);
  for (std::size_t step = 0; step < 12; ++step) {
    resplit(step);
    const auto colour = static_cast<int>(step % 2);
    parallel_for(group, {1, 22}, {1, 5}, {0, 3}, split, colour, body);
    parallel_for(processor, {1, 22}, {1, 5}, {0, 3}, shaped(single, 23, 5, 3), colour, body);
  }
  EXPECT_THAT(split.read(), testing::Pointwise(testing::FloatNear(1e-5F), single.read()));
  EXPECT_NEAR(reduce(split), reduce(processor, single), 1e-3);
}

TEST_F(SplitResults, OfAGlslKernelShowTheIdsAndLengthsOfOneDevice) {
  const KernelDefinition definition("ids", R"(#version 450
layout(local_size_x = 8, local_size_y = 4) in;
layout(binding = 0) readonly buffer From { uint from[]; };
layout(binding = 1) buffer To { uint to[]; };
layout(binding = 2) buffer Tiles { uint salt; uint tiles[]; };
layout(push_constant) uniform Push { uint columns; uint rows; };
void main() {
  uvec2 at = gl_GlobalInvocationID.xy;
  if (at.x >= columns || at.y >= rows) return;
  uint above = from[(max(at.y, 2) - 2) * columns + at.x];
  uint below = from[min(at.y + 2, rows - 1) * columns + at.x];
  to[at.y * columns + at.x] = 3 * above + below + 5 * gl_NumWorkGroups.y + from.length();
  if (gl_LocalInvocationIndex == 0) {
    tiles[gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x] += above + salt + to.length();
  }
})");
  const GroupKernel shared = group.compile(definition);
  const Kernel single = processor.compile(definition);
  constexpr std::size_t columns = 13;
  const auto split = GridSplit(Axis::y)
                         .by_row("from", columns, Halo{2})
                         .by_row("to", columns)
                         .by_workgroup("Tiles", 2);
  // A start of 1 is misaligned on Vulkan.
  for (const auto& size : {std::pair(1U, 0U), {50U, 0U}, {50U, 1U}}) {
    const std::size_t rows = size.first;
    const auto run = [&](bool on_group) {
      auto a = runtime.buffer(scattered(rows * columns + size.second)).slice(size.second);
      auto b = runtime.buffer<std::uint32_t>(a.size());
      const auto tiles = runtime.buffer(scattered(1 + (rows + 3) / 4 * 2));
      const Grid grid = threads(columns, rows);
      for (std::size_t step = 0; step < 18; ++step, std::swap(a, b)) {
        resplit(step);
        const std::vector<Argument> arguments{a, b, tiles, columns, rows};
        on_group ? shared.launch(grid, split, arguments) : single.launch(grid, arguments);
      }
      return std::pair(a.read(), tiles.read());
    };
    EXPECT_EQ(run(true), run(false)) << rows << " rows from " << size.second;
  }
}

TEST_F(SplitResults, CheckingFindsAReadPastTheHalo) {
  const DeviceGroup halves({processor, processor}, {1, 1});
  const SplitBuffer<int> from(halves, {20}, Halo{1});
  const SplitBuffer<int> to(halves, {20});
  const auto shift = [&](int distance) {
    parallel_for(GroupLoop(halves, Loop(runtime).set_check()), {0, 18}, from, to, distance,
                 [](auto i, auto a, auto b, auto d) { b[i] = a[i + d]; })
        .wait();
  };
  shift(1);
  expect_error(ErrorCode::kernel_failed, {"results_test.cpp"}, [&] { shift(2); });
}

}  // namespace
}  // namespace heddle::test
