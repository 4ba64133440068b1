// What buffers mean to a kernel, on every device.
#include <numeric>

#include "kernels/on_target.hpp"

namespace heddle::test {
namespace {

using testing::Each;
using testing::ElementsAre;

HEDDLE_ON_EVERY_TARGET(Memory);

/// y = 3 * x + add over the length of y, and no guard: the buffers' ends are the guard.
constexpr const char* affine = R"(
  layout(local_size_x = 64) in;
  layout(binding = 0) readonly buffer X { uint x[]; };
  layout(binding = 1) writeonly buffer Y { uint y[]; };
  layout(push_constant) uniform P { uint add; };
  void main() { uint i = gl_GlobalInvocationID.x; y[i] = 3u * x[i] + add; })";

constexpr const char* lengths = R"(
  layout(local_size_x = 1) in;
  layout(binding = 0) readonly buffer X { uint x[]; };
  layout(binding = 1) writeonly buffer Y { uint y[]; };
  void main() { y[0] = uint(x.length()); y[1] = x[0]; y[2] = x[x.length()]; })";

TEST_P(Memory, LaunchesReadsAndWritesActInTheOrderMade) {
  constexpr std::size_t n = 5000;
  const Kernel kernel = compile(affine);
  Words model[] = {counting(n), Words(n), Words(n)};
  const Buffer<std::uint32_t> buffers[] = {runtime.buffer(model[0]), runtime.buffer(model[1]),
                                           runtime.buffer(model[2])};
  Words snapshot(n), expected_snapshot;
  Event snapshot_taken;
  for (std::uint32_t step = 0; step < 30; ++step) {
    // Each launch reads what the last wrote, and overwrites what an earlier one read.
    const std::size_t from = step % 3, to = (step + 1) % 3;
    kernel.launch(threads(n), {buffers[from], buffers[to], step});
    for (std::size_t i = 0; i < n; ++i) model[to][i] = 3 * model[from][i] + step;
    if (step % 7 == 3) {
      buffers[to].write(counting(10, step), 100);
      std::ranges::copy(counting(10, step), &model[to][100]);
    }
    if (step % 11 == 5) {
      buffers[to].slice(step, 3).fill(step);
      std::fill_n(&model[to][step], 3, step);
    }
    if (step == 12) {
      snapshot_taken = buffers[to].read_async(snapshot);
      expected_snapshot = model[to];
    }
  }
  for (int i = 0; i < 3; ++i) EXPECT_EQ(buffers[i].read(), model[i]);
  snapshot_taken.wait();
  EXPECT_EQ(snapshot, expected_snapshot);
}

TEST_P(Memory, ANewBufferIsZerosEvenInReusedMemory) {
  const Kernel kernel = compile(affine);
  for (const std::size_t n : {7, 1000, 7, 1000, 300'000, 300'000}) {
    const auto x = runtime.buffer<std::uint32_t>(n), y = runtime.buffer<std::uint32_t>(n);
    kernel.launch(threads(n), {x, y, 5U});
    EXPECT_EQ(y.read(), Words(n, 5));
    kernel.launch(threads(n), {y, x, 1U}).wait();
  }
}

TEST_P(Memory, WriteonlyKeepsWhatTheKernelDoesNotWrite) {
  const auto x = runtime.buffer<std::uint32_t>(64), y = runtime.buffer(counting(200));
  compile(affine).launch(groups(1), {x, y, 9U});
  Words expected = counting(200);
  std::fill_n(expected.begin(), 64, 9);
  EXPECT_EQ(y.read(), expected);
}

TEST_P(Memory, ASliceMayStartAtAnyElementAndBoundsTheKernel) {
  const Kernel kernel = compile(affine);
  const auto x = runtime.buffer(counting(300));
  for (const std::uint32_t first : {0, 1, 2, 3, 5, 17, 64, 65}) {
    const auto y = runtime.buffer(Words(300, 7));
    kernel.launch(groups(4), {x.slice(first + 2, 90), y.slice(first, 101), 1U});
    Words expected(300, 7);
    for (std::uint32_t i = 0; i < 101; ++i) {
      expected[first + i] = i < 90 ? 3 * (first + 2 + i) + 1 : 1;
    }
    EXPECT_EQ(y.read(), expected) << "from " << first;
  }
}

TEST_P(Memory, LengthIsThatOfTheSlice) {
  const auto x = runtime.buffer(counting(100, 1000)), y = runtime.buffer(Words(3, 7));
  compile(lengths).launch(groups(1), {x.slice(3, 41), y});
  EXPECT_THAT(y.read(), ElementsAre(41, 1003, 0));
}

TEST_P(Memory, AnEmptyBufferOrSliceHasLengthZero) {
  const Kernel kernel = compile(lengths);
  for (const auto& x :
       {runtime.buffer<std::uint32_t>(0), runtime.buffer(counting(9)).slice(5, 0)}) {
    const auto y = runtime.buffer(Words(3, 7));
    kernel.launch(groups(1), {x, y});
    EXPECT_THAT(y.read(), ElementsAre(0, 0, 0));
  }
}

TEST_P(Memory, OutOfBoundsReadsGiveZeroAndWritesTouchNothing) {
  const Kernel kernel = compile(R"(
    layout(local_size_x = 64) in;
    layout(binding = 0) buffer X { uint x[]; };
    layout(binding = 1) buffer Y { uint y[]; };
    layout(push_constant) uniform P { uint first; uint stride; };
    void main() {
      uint i = gl_GlobalInvocationID.x, at = first + stride * i;
      y[i] = x[at] + atomicAdd(x[at], 1u);
      x[at] = 99u;
    })");
  const auto before = runtime.buffer(Words(64, 1)), x = runtime.buffer(Words(37, 2)),
             after = runtime.buffer(Words(64, 3));
  const Kernel copy = compile(affine);
  for (const auto& neighbour : {before, after}) copy.launch(groups(1), {neighbour, neighbour, 0U});
  for (const std::uint32_t first : {37U, 64U, 100'000U, (1U << 29) - 5, (1U << 30) - 70'000}) {
    for (const std::uint32_t stride : {0, 1, 4, 1021}) {
      const auto y = runtime.buffer(Words(64, 7));
      kernel.launch(groups(1), {x, y, first, stride});
      EXPECT_THAT(y.read(), Each(0)) << first << " + " << stride << " i";
    }
  }
  EXPECT_THAT(before.read(), Each(3));
  EXPECT_THAT(x.read(), Each(2));
  EXPECT_THAT(after.read(), Each(9));
}

TEST_P(Memory, WildIndicesIntoSharedAndPrivateArraysDoNoHarm) {
  const auto y = runtime.buffer<std::uint32_t>(64);
  compile(R"(
    layout(local_size_x = 64) in;
    layout(binding = 0) buffer Y { uint y[]; };
    layout(push_constant) uniform P { uint far; };
    shared uint wild[8];
    shared uint tame[64];
    void main() {
      uint i = gl_LocalInvocationIndex, mine[4] = uint[](1u, 2u, 3u, 4u);
      tame[i] = i;
      barrier();
      mine[far * i] = i;
      wild[far * i] = mine[far + i];
      wild[8u + i] = 1000u;
      barrier();
      y[i] = tame[63u - i];
      y[64u + i] = wild[far ^ i];
    })")
      .launch(groups(1), {y, 33'554'467U});
  const Words rising = counting(64);
  EXPECT_EQ(y.read(), Words(rising.rbegin(), rising.rend()));
}

TEST_P(Memory, UncheckedKernelsGiveTheSameResultsWithinBounds) {
  const auto x = runtime.buffer(Words(128, 2)), y = runtime.buffer<std::uint32_t>(128);
  compile(affine, KernelConfiguration().set_bounds(Bounds::unchecked))
      .launch(groups(2), {x, y, 1U});
  EXPECT_THAT(y.read(), Each(7));
}

TEST_P(Memory, OneBufferMayBeBoundTwice) {
  const Kernel kernel = compile(affine);
  const auto both = runtime.buffer(Words(200, 2));
  kernel.launch(threads(200), {both, both, 1U});
  EXPECT_THAT(both.read(), Each(7));
  kernel.launch(threads(99), {both.slice(1, 99), both.slice(101, 99), 0U});
  Words expected(200, 7);
  std::fill(expected.begin() + 101, expected.end(), 21);
  EXPECT_EQ(both.read(), expected);
}

TEST_P(Memory, AWriteThroughOneBindingIsSeenThroughAnother) {
  const Kernel kernel = compile(R"(
    layout(local_size_x = 1) in;
    layout(binding = 0) coherent buffer A { uint a[]; };
    layout(binding = 1) coherent buffer B { uint b[]; };
    void main() { a[0] = 5u; memoryBarrierBuffer(); b[1] = b[0] + 1u; })");
  for (const std::size_t first : {0, 1}) {
    const auto both = runtime.buffer<std::uint32_t>(4).slice(first, 3);
    kernel.launch(groups(1), {both, both});
    EXPECT_THAT(both.read(), ElementsAre(5, 6, 0)) << "from " << first;
  }
}

TEST_P(Memory, BlocksOnOneBindingAreViewsOfTheSameBytes) {
  const auto data = runtime.buffer(counting(9));
  compile(R"(
    layout(local_size_x = 2) in;
    layout(binding = 0) buffer Singles { uint singles[]; };
    layout(binding = 0) buffer Quads { uvec4 quads[]; };
    void main() {
      uint i = gl_LocalInvocationIndex;
      singles[4u * i] = 10u * quads[i].w + uint(quads.length());
    })")
      .launch(groups(1), {{"singles", data}});
  EXPECT_THAT(data.read(), ElementsAre(32, 1, 2, 3, 72, 5, 6, 7, 8));
}

TEST_P(Memory, AnUnusedBindingMayBeLeftOut) {
  const auto y = runtime.buffer<std::uint32_t>(1);
  compile(R"(
    layout(local_size_x = 1) in;
    layout(binding = 0) buffer Unused { uint unused[]; };
    layout(set = 1, binding = 3) buffer Y { uint y[]; };
    void main() { y[0] = 4u; })")
      .launch(groups(1), {{"y", y}});
  EXPECT_THAT(y.read(), ElementsAre(4));
}

template <std::size_t count>
struct FloatStruct {
  FloatStruct() { std::iota(values, values + count, 0.0F); }
  float values[count];
};

TEST_P(Memory, ThePaddingAfterTheLastNumberIsOptional) {
  const Kernel kernel = compile(R"(
    layout(local_size_x = 1) in;
    layout(binding = 0) buffer Y { float y[]; };
    layout(binding = 1) uniform U { mat2 turn; float steps[3]; };
    layout(push_constant) uniform P { mat3 m; };
    void main() { y[0] = turn[1].y; y[1] = steps[2]; y[2] = m[2].z; })");
  const auto run = [&](ArgumentList arguments) {
    const auto y = runtime.buffer<float>(3);
    kernel.bind({{"y", y}}).launch(groups(1), arguments);
    return y.read();
  };
  EXPECT_THAT(run({FloatStruct<17>(), FloatStruct<11>()}), ElementsAre(5, 16, 10));
  EXPECT_THAT(run({FloatStruct<20>(), FloatStruct<12>()}), ElementsAre(5, 16, 10));
  EXPECT_THAT(run({runtime.buffer(std::array{FloatStruct<17>()}), {"P", FloatStruct<11>()}}),
              ElementsAre(5, 16, 10));
  EXPECT_THAT(
      run({{"turn", FloatStruct<8>()}, {"steps", FloatStruct<10>()}, {"m", FloatStruct<11>()}}),
      ElementsAre(5, 8, 10));
  expect_error(ErrorCode::invalid_argument, {"44 bytes", "has 40"},
               [&] { run({FloatStruct<17>(), FloatStruct<10>()}); });
  expect_error(ErrorCode::invalid_argument, {"68 bytes", "has 84"},
               [&] { run({FloatStruct<21>(), FloatStruct<11>()}); });
}

TEST_P(Memory, TwelveByteElementsAreRefusedForAnArrayOfVec3) {
  const Kernel kernel = compile(R"(
    layout(local_size_x = 1) in;
    layout(binding = 0) buffer Points { vec3 points[]; };
    void main() { points[0] = vec3(1); })");
  // Four of them are a whole number of 16-byte elements, so the size alone would pass.
  const auto packed = runtime.buffer<std::array<float, 3>>(4);
  expect_error(ErrorCode::invalid_argument, {"probe", "points", "vec3", "12", "16"},
               [&] { kernel.launch(groups(1), {{"points", packed}}); });
}

TEST_P(Memory, GatheredVectorsAreRightUpToAndPastABuffersRaggedEnd) {
  if (!GetParam().is_cpu()) return;
  const Kernel kernel = compile(R"(
    layout(local_size_x = 64) in;
    struct Pair { uvec3 a; uvec4 b; };
    layout(binding = 0) readonly buffer P { Pair pairs[]; };
    layout(binding = 1) buffer Y { uint y[]; };
    void main() {
      uint i = gl_GlobalInvocationID.x;
      if (i % 5 == 4) return;
      Pair p = pairs[y[i]];
      uvec4 weights = uvec4(1, 3, 9, 27);
      uvec4 terms = uvec4(p.a, 0) * weights + p.b * weights * 81;
      y[i] = terms.x + terms.y + terms.z + terms.w;
    })");
  // The last pair stops in its second vector.
  const Words words = counting(10 * 8 + 6, 1);
  Words indices, expected;
  for (std::uint32_t i = 0; i < 192; ++i) {
    const std::uint32_t index = i % 5 == 4 ? 1U << 30 : i * 7 % (i < 64 ? 10 : 13);
    std::uint32_t sum = 0;
    for (std::size_t k = 0, weight = 1; k < 8; ++k, weight *= 3) {
      const std::size_t at = std::size_t{index} * 8 + k;
      sum += k == 3 || at >= words.size() ? 0 : words[at] * weight;
    }
    indices.push_back(index);
    expected.push_back(i % 5 == 4 ? index : sum);
  }
  const auto y = runtime.buffer(indices);
  kernel.launch(groups(3), {runtime.buffer(words).as<std::byte>(), y});
  EXPECT_EQ(y.read(), expected);
}

}  // namespace
}  // namespace heddle::test
