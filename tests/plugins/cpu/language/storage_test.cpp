#include <algorithm>
#include <numeric>

#include <fmt/core.h>

#include "language.hpp"

namespace heddle::test {
namespace {

using Word = std::uint32_t;
using testing::ElementsAre;

using Storage = Language;
HEDDLE_ON_EVERY_STRATEGY(Storage);

Words table(Word count, const std::function<Word(Word)>& entry) {
  Words words = counting(count);
  std::ranges::transform(words, words.begin(), entry);
  return words;
}

TEST_P(Storage, StructsFollowEachLayout) {
  const std::vector<std::pair<std::string, Words>> layouts{{"std140", {24, 28, 30, 32, 36, 40}},
                                                           {"std430", {16, 20, 22, 23, 24, 26}},
                                                           {"scalar", {9, 10, 12, 13, 14, 15}}};
  for (const auto& [layout, places] : layouts) {
    SCOPED_TRACE(layout);
    expect_words(fmt::format(R"(
      struct S {{ uint a; uvec3 b; uint c[2]; uvec2 d; }};
      layout(binding = 0, {}) readonly buffer A {{ uint first; S s[]; }};
      void main() {{
        S whole = s[x[1]];
        y[0] = whole.a; y[1] = whole.b.x; y[2] = s[1].b[x[2]];
        y[3] = whole.c[0]; y[4] = s[1].c[x[1]]; y[5] = whole.d.x;
      }})",
                             layout),
                 counting(64), places);
  }
}

TEST_P(Storage, NarrowMembersLeaveTheirNeighboursAlone) {
  expect_words(R"(
    layout(local_size_x = 2) in;
    struct S { uint8_t a, b; uint16_t c; float16_t d, e; };
    layout(binding = 1, scalar) buffer B { S s[]; };
    void main() { s[I].b = uint8_t(x[I]); s[I].c = uint16_t(I + 1); s[I].e = float16_t(1); })",
               {0x1ab, 0x2cd}, {0x0001ab00, 0x3c000000, 0x0002cd00, 0x3c000000});
}

TEST_P(Storage, LargeArraysAreCopiedByValue) {
  expect_words(R"(
    layout(local_size_x = 20) in;
    struct Big { bool flag; uint a[300]; };
    Big fill(uint v) { Big b; b.flag = v % 2 == 1; for (uint k = 0; k < 300; ++k) b.a[k] = v + k; return b; }
    uint spoil(Big b, uint k) { b.a[k] = 0; return b.a[k + 1]; }
    void main() {
      uint v = x[I];
      Big p = fill(v), q = fill(1000);
      for (uint k = 0; k < v % 3; ++k) { Big t = p; p = q; q = t; }
      Big r = p.flag ? p : q;
      p.a[7] = 0;
      y[I] = spoil(r, v) + r.a[v] + r.a[7];
    })",
               counting(20), table(20, [](Word v) {
                 return 3 * (v % 3 == 1 || v % 2 == 1 ? v : 1000) + 2 * v + 8;
               }));
}

TEST_P(Storage, TenThousandElementsMoveBetweenLayouts) {
  expect_words(R"(
    layout(binding = 0, std140) readonly buffer A { uint padded[10000]; };
    layout(binding = 1, std430) buffer B { uint tight[10000]; };
    void main() { tight = padded; })",
               counting(40000), table(10000, [](Word k) { return 4 * k; }));
}

TEST_P(Storage, ConstantTablesAreIndexedAtRunTime) {
  std::string squares = "0";
  for (Word k = 1; k < 100; ++k) squares += fmt::format(", {}", k * k);
  expect_words(R"(
    layout(local_size_x = 30) in;
    struct Row { bool on; uvec2 v; };
    const uint squares[] = uint[]()" +
                   squares + R"();
    const Row rows[] = Row[](Row(true, uvec2(1, 2)), Row(false, uvec2(3, 4)));
    void main() {
      uint v = x[I], changed[3] = uint[](10, 20, 30), either[2] = uint[](1, 2);
      changed[v % 2] = 0;
      if (v > 9) either = uint[](3, 4);
      y[I] = squares[3 * v] + (rows[v % 2].on ? 0 : rows[v % 2].v.y) + changed[v % 3] + either[v % 2];
    })",
               counting(30), table(30, [](Word v) {
                 return 9 * v * v + v % 2 * 4 + (v % 3 == v % 2 ? 0 : 10 + v % 3 * 10) +
                        (v > 9 ? 3 : 1) + v % 2;
               }));
}

TEST_P(Storage, InsertingIntoALargeValueLeavesTheOldOne) {
  const Kernel kernel = assemble({.invocations = 9,
                                  .declarations = R"(
      %hundred = OpConstant %uint 100
      %array = OpTypeArray %uint %hundred
      %zeros = OpConstantNull %array)",
                                  .code = R"(
      %first = OpCompositeInsert %array %c1 %zeros 70
      %second = OpCompositeInsert %array %x %first 71
      %third = OpCompositeInsert %array %c9 %second 71
      %small = OpULessThan %bool %x %c5
      %chosen = OpSelect %array %small %second %third
      %a = OpCompositeExtract %uint %chosen 70
      %b = OpCompositeExtract %uint %chosen 71
      %c = OpCompositeExtract %uint %chosen 72
      %ab = OpIAdd %uint %a %b
      %r = OpIAdd %uint %ab %c
      OpStore %out %r
      OpReturn)"});
  EXPECT_THAT(run<Word>(kernel, counting(9), 9), ElementsAre(1, 2, 3, 4, 5, 10, 10, 10, 10));
}

TEST_P(Storage, CopiesAndDynamicInsertionsMoveOneWord) {
  const Kernel kernel = assemble({.invocations = 2, .code = R"(
      %pair = OpCompositeConstruct %uint2 %c3 %c4
      %changed = OpVectorInsertDynamic %uint2 %pair %x %i
      %r = OpCompositeExtract %uint %changed 1
      OpStore %out %r
      %j = OpIAdd %uint %i %c2
      %later = OpAccessChain %word %output %c0 %j
      OpCopyMemory %later %in
      OpReturn)"});
  EXPECT_THAT(run<Word>(kernel, Words{10, 20}, 4), ElementsAre(4, 20, 10, 20));
}

TEST_P(Storage, AStoredHalfIsRoundedAsItsDecorationSays) {
  const auto stored = [&](const std::string& mode) {
    const Kernel kernel =
        assemble({.invocations = 3,
                  .capabilities = "OpCapability Float16\nOpCapability StorageBuffer16BitAccess",
                  .interface = "%view",
                  .decorations = R"(
          OpDecorate %halves ArrayStride 2
          OpDecorate %half_block Block
          OpMemberDecorate %half_block 0 Offset 0
          OpDecorate %view DescriptorSet 0
          OpDecorate %view Binding 1
          OpDecorate %r FPRoundingMode )" +
                                 mode,
                  .declarations = R"(
          %half = OpTypeFloat 16
          %halves = OpTypeRuntimeArray %half
          %half_block = OpTypeStruct %halves
          %half_buffer = OpTypePointer StorageBuffer %half_block
          %half_pointer = OpTypePointer StorageBuffer %half
          %view = OpVariable %half_buffer StorageBuffer)",
                  .code = R"(
          %f = OpBitcast %float %x
          %r = OpFConvert %half %f
          %p = OpAccessChain %half_pointer %view %c0 %i
          OpStore %p %r
          OpReturn)"});
    return run<std::uint16_t>(kernel, std::vector{1 + 0x3p-12F, -1e6F, 2.0F}, 4);
  };
  EXPECT_THAT(stored("RTE"), ElementsAre(0x3c01, 0xfc00, 0x4000, 0));
  EXPECT_THAT(stored("RTZ"), ElementsAre(0x3c00, 0xfbff, 0x4000, 0));
}

TEST_P(Storage, NegativeAndHugeIndicesOfAnyWidthAreOutOfBounds) {
  const Kernel kernel = assemble({.invocations = 3,
                                  .capabilities = "OpCapability Int8\nOpCapability Int64",
                                  .declarations = R"(
        %byte = OpTypeInt 8 1
        %long = OpTypeInt 64 0
        %far = OpConstant %long 0x4000000000000000)",
                                  .code = R"(
        %narrow = OpSConvert %byte %x
        %wide = OpUConvert %long %x
        %wrapping = OpIMul %long %wide %far
        %p = OpAccessChain %word %input %c0 %narrow
        %q = OpAccessChain %word %input %c0 %wrapping
        %a = OpLoad %uint %p
        %b = OpLoad %uint %q
        %r = OpIAdd %uint %a %b
        OpStore %out %r
        OpReturn)"});
  Words input(300, 1000);
  std::ranges::copy(Words{4, 255, 5}, input.begin());
  EXPECT_THAT(run<Word>(kernel, input, 3), ElementsAre(1004, 0, 1000));
}

TEST_P(Storage, AnArrayOfBlocksTakesARunTimeIndex) {
  for (const Kernel& kernel : both_forms(R"(
      #extension GL_EXT_nonuniform_qualifier : require
      layout(local_size_x = 4) in;
      layout(binding = 0) buffer B { uint count; uint v[]; } b[3];
      void main() {
        uint i = gl_LocalInvocationIndex;
        b[nonuniformEXT(i)].v[0] += b[nonuniformEXT(i)].v.length();
        atomicAdd(b[nonuniformEXT(i / 2)].count, 1);
      })")) {
    const std::array buffers{runtime.buffer(Words{0, 10}), runtime.buffer(Words{0, 20, 0}),
                             runtime.buffer(Words{0, 30, 0, 0})};
    kernel.launch(groups(1), {buffers[0], buffers[1], buffers[2]});
    EXPECT_THAT(buffers[0].read(), ElementsAre(2, 11));
    EXPECT_THAT(buffers[1].read(), ElementsAre(2, 22, 0));
    EXPECT_THAT(buffers[2].read(), ElementsAre(0, 33, 0, 0));
  }
}

TEST_P(Storage, SharedBlocksOverlapAndMayStartAsZeros) {
  expect_words(R"(
    #extension GL_EXT_shared_memory_block : require
    layout(local_size_x = 4) in;
    shared A { uint words[4]; };
    shared B { uvec2 pairs[2]; };
    void main() { words[I] = x[I]; barrier(); y[I] = pairs[I % 2].y; })",
               {5, 6, 7, 8}, {6, 8, 6, 8});

  const auto sums = runtime.buffer<Word>(50);
  compile(R"(#extension GL_EXT_null_initializer : require
    layout(local_size_x = 100) in;
    layout(binding = 0) buffer Y { uint y[]; };
    shared uint s[200] = {};
    void main() {
      atomicAdd(s[150], 1);
      barrier();
      if (gl_LocalInvocationIndex == 0) y[gl_WorkGroupID.x] = s[150];
    })")
      .launch(groups(50), {sums});
  EXPECT_EQ(sums.read(), Words(50, 100));
}

TEST_P(Storage, VariablePointersAreChosenAndStepped) {
  const Kernel kernel =
      assemble({.invocations = 6, .capabilities = "OpCapability VariablePointers", .code = R"(
      OpStore %out %c9
      %small = OpULessThan %bool %i %c4
      %chosen = OpSelect %word %small %in %out
      OpBranch %loop
      %loop = OpLabel
      %p = OpPhi %word %chosen %start %next %loop
      %k = OpPhi %uint %i %start %k1 %loop
      %next = OpPtrAccessChain %word %p %c1
      %k1 = OpIAdd %uint %k %c1
      %more = OpULessThan %bool %k %c2
      OpLoopMerge %done %loop None
      OpBranchConditional %more %loop %done
      %done = OpLabel
      %value = OpLoad %uint %p
      %steps = OpPtrDiff %uint %p %chosen
      %moved = OpPtrNotEqual %bool %p %chosen
      %extra = OpSelect %uint %moved %steps %c5
      %r = OpIAdd %uint %value %extra
      OpStore %out %r
      OpReturn)"});
  EXPECT_THAT(run<Word>(kernel, Words{100, 200, 300, 400, 500, 600}, 6),
              ElementsAre(302, 301, 305, 405, 14, 14));
}

TEST_P(Storage, AtomicsActOnBuffersAndSharedMemoryAtBothWidths) {
  constexpr Word count = 50;
  const Words input = table(count, [](Word k) { return (k + 1) * 2654435761U; });
  const auto fold = [&](Word first, auto combine) {
    return std::accumulate(input.begin(), input.end(), first, combine);
  };
  const Words expected{fold(0, std::plus()),
                       std::ranges::min(input),
                       std::ranges::max(input),
                       fold(~0U, [](Word a, Word b) { return a & (b | 0xf0f); }),
                       fold(0, [](Word a, Word b) { return a | (b & 0xf0f); }),
                       fold(0, std::bit_xor()),
                       fold(0, std::plus()),
                       count,
                       count * (count - 1) / 2,
                       fold(0, [](int a, int b) { return std::min(a, b); }),
                       fold(0, [](int a, int b) { return std::max(a, b); })};
  for (const char* width : {"32", "64"}) {
    for (const char* place :
         {"shared U u[9]; shared S s[2];",
          "layout(binding = 1) coherent buffer T { uint room[12]; U u[9]; S s[2]; };"}) {
      SCOPED_TRACE(fmt::format("{} bits, {}", width, place));
      const std::string source = fmt::format(R"(
        #extension GL_EXT_shader_atomic_int64 : require
        #define U uint{0}_t
        #define S int{0}_t
        layout(local_size_x = 50) in;
        layout(binding = 0) readonly buffer X {{ uint x[]; }};
        layout(binding = 1) coherent buffer Y {{ uint y[]; }};
        {1}
        void main() {{
          uint i = gl_LocalInvocationIndex;
          U v = U(x[i]);
          if (i < 9) u[i] = i == 1 || i == 3 ? ~U(0) : U(0);
          if (i < 2) s[i] = S(0);
          memoryBarrier(); barrier();
          atomicAdd(y[8], uint(atomicAdd(u[8], U(1))));
          atomicAdd(u[0], v); atomicMin(u[1], v); atomicMax(u[2], v);
          atomicAnd(u[3], v | U(0xf0f)); atomicOr(u[4], v & U(0xf0f)); atomicXor(u[5], v);
          atomicAdd(y[6], uint(atomicExchange(u[6], v)));
          for (U old = U(0), seen; (seen = atomicCompSwap(u[7], old, old + U(1))) != old;) old = seen;
          atomicMin(s[0], S(int(x[i]))); atomicMax(s[1], S(int(x[i])));
          memoryBarrier(); barrier();
          if (i < 8) y[i] += uint(u[i]);
          if (i < 2) y[9 + i] = uint(s[i]);
        }})",
                                             width, place);
      Words results = run<Word>(device.compile(glsl(source)), input, 40);
      results.resize(expected.size());
      EXPECT_EQ(results, expected);
    }
  }
}

TEST_P(Storage, FloatAtomicsAddAndOrder) {
  expect_words(R"(
    #extension GL_EXT_shader_atomic_float : require
    #extension GL_EXT_shader_atomic_float2 : require
    layout(local_size_x = 50) in;
    shared float f[3];
    shared double d;
    void main() {
      if (I == 0) { f = float[](0, 1000, 0); d = 0; }
      barrier();
      float v = float(x[I]);
      atomicAdd(f[0], v); atomicMin(f[1], v); atomicMax(f[2], v); atomicAdd(d, double(v));
      barrier();
      if (I < 4) y[I] = I < 3 ? uint(f[I]) : uint(d);
    })",
               counting(50, 3), {1375, 3, 52, 1375});
}

TEST_P(Storage, AtomicsThatGlslLacksCountUpAndDown) {
  const Kernel kernel = assemble({.invocations = 10, .code = R"(
      %a = OpAccessChain %word %output %c0 %c0
      %b = OpAccessChain %word %output %c0 %c1
      %c = OpAccessChain %word %output %c0 %c2
      %d = OpAccessChain %word %output %c0 %c3
      %up = OpAtomicIIncrement %uint %a %c1 %c0
      %down = OpAtomicIDecrement %uint %b %c1 %c0
      %seen = OpAtomicLoad %uint %in %c1 %c0
      %less = OpAtomicISub %uint %c %c1 %c0 %seen
      OpAtomicStore %d %c1 %c0 %c7
      OpReturn)"});
  EXPECT_THAT(run<Word>(kernel, counting(10), 4), ElementsAre(10, -10U, -45U, 7));
}

}  // namespace
}  // namespace heddle::test
