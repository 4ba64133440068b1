#include <fmt/core.h>

#include "language.hpp"

namespace heddle::test {
namespace {

using Word = std::uint32_t;

constexpr Word invocations = 40;

Words each(Word (*function)(Word)) {
  Words results;
  for (Word x = 0; x < invocations; ++x) results.push_back(function(x));
  return results;
}

class ControlFlow : public Language {
 protected:
  void expect_function(const std::string& body, Word (*function)(Word)) {
    expect_words(fmt::format(R"(
      layout(local_size_x = {}) in;
      uint f(uint v) {}
      void main() {{ y[I] = f(x[I]); }})",
                             invocations, body),
                 counting(invocations), each(function));
  }

  Words run_code(Assembly parts) {
    parts.invocations = invocations;
    return run<Word>(assemble(parts), counting(invocations), invocations);
  }
};

HEDDLE_ON_EVERY_STRATEGY(ControlFlow);

/// The body is both GLSL and C++.
#define EXPECT_AS_IN_CPP(...) expect_function(#__VA_ARGS__, [](Word v) -> Word __VA_ARGS__)

#pragma GCC diagnostic ignored "-Wimplicit-fallthrough"

TEST_P(ControlFlow, CasesFallThroughWhereverTheDefaultStands) {
  EXPECT_AS_IN_CPP({
    switch (v % 9) {
      case 4: v += 100;
      case 1:
      case 7:
        v *= 3;
        if (v > 90) break;
      default: v ^= 5;
      case 2: v += 1000; break;
      case 3: return 77;
      case 5: v += 1;
      case 6: v *= 7;
    }
    switch (v % 4) {
      default: v += 2;
      case 1: v *= 5; break;
      case 2: break;
    }
    switch (v % 5) {
      case 0: v += 9;
    }
    return v;
  });
}

TEST_P(ControlFlow, ASwitchInALoopBreaksContinuesAndReturns) {
  EXPECT_AS_IN_CPP({
    for (int k = 0; k < 9; ++k) {
      switch (int(v % 7) - 3) {
        case -3: v += 8; continue;
        case -1:
          switch (k) {
            case 0: v += 3;
            case 2: v += 1; break;
            default: return v;
          }
        case 1:
          while (v % 5 != 0) {
            if (++v % 11 == 0) break;
          }
        case 2: v = v * 3 + 1; break;
        default: v += 2;
      }
      v += 10;
    }
    return v;
  });
}

TEST_P(ControlFlow, ConstantConditionsLeaveOnlyTheirOwnPath) {
  EXPECT_AS_IN_CPP({
    switch (2) {
      case 1: v += 1;
      case 2: v += 20;
      case 3: v += 300; break;
      default: v = 0;
    }
    do {
      if (v % 2 == 0) break;
      v *= 3;
    } while (false);
    while (true) {
      if (v % 3 == 0) return v;
      v += 7;
    }
  });
}

TEST_P(ControlFlow, LoopValuesSwapInParallelAndOutliveTheLoop) {
  EXPECT_AS_IN_CPP({
    int a = 1, b = 2, before = 0, k = 0;
    do {
      before = a;
      a = b;
      b = before;
      if (k % 3 == 1) continue;
      b += k;
    } while (++k < int(v) && b != 9);
    return a * 10000 + b * 100 + before;
  });
}

TEST_P(ControlFlow, ALoopMayBeOneBlock) {
  EXPECT_EQ(run_code({.code = R"(
    OpBranch %loop
    %loop = OpLabel
    %a = OpPhi %uint %c1 %start %b %loop
    %b = OpPhi %uint %c2 %start %a %loop
    %k = OpPhi %uint %c0 %start %next %loop
    %next = OpIAdd %uint %k %c1
    %more = OpULessThan %bool %k %x
    OpLoopMerge %done %loop None
    OpBranchConditional %more %loop %done
    %done = OpLabel
    %r = OpIMul %uint %a %next
    OpStore %out %r
    OpReturn)"}),
            each([](Word x) { return (1 + x % 2) * (x + 1); }));
}

TEST_P(ControlFlow, ASwitchTakesWideLiteralsAndCasesInAnyOrder) {
  EXPECT_EQ(run_code({.capabilities = "OpCapability Int64",
                      .declarations = "%long = OpTypeInt 64 0",
                      .code = R"(
    %halves = OpCompositeConstruct %uint2 %c1 %x
    %selector = OpBitcast %long %halves
    OpSelectionMerge %done None
    OpSwitch %selector %other 0x100000001 %first 0x200000001 %second 0x300000001 %done 3 %done
    %second = OpLabel
    %from = OpPhi %uint %c5 %start %c6 %first
    OpBranch %done
    %other = OpLabel
    OpBranch %done
    %first = OpLabel
    OpBranch %second
    %done = OpLabel
    %r = OpPhi %uint %from %second %c9 %other %c7 %start
    OpStore %out %r
    OpReturn)"}),
            each([](Word x) -> Word {
              return x == 1 ? 6 : x == 2 ? 5 : x == 3 ? 7 : 9;
            }));
}

TEST_P(ControlFlow, AMergeBlockMayBeUnreachable) {
  EXPECT_EQ(run_code({.code = R"(
    %small = OpULessThan %bool %x %c7
    OpSelectionMerge %never None
    OpBranchConditional %small %left %right
    %left = OpLabel
    OpStore %out %c1
    OpReturn
    %right = OpLabel
    OpStore %out %c2
    OpReturn
    %never = OpLabel
    OpUnreachable)"}),
            each([](Word x) -> Word { return x < 7 ? 1 : 2; }));
}

TEST_P(ControlFlow, ThousandsOfBlocksInARowDoNotNest) {
  constexpr Word count = 5000;
  std::string code = R"(
    %sum0 = OpCopyObject %uint %x
    OpSelectionMerge %done None
    OpSwitch %c0 %b0
    )";
  for (Word k = 0; k < count; ++k) {
    code += fmt::format(R"(%b{0} = OpLabel
      %sum{1} = OpIAdd %uint %sum{0} %c1
      OpBranchConditional %true %b{1} %done
      )",
                        k, k + 1);
  }
  code += fmt::format(R"(%b{0} = OpLabel
    OpStore %out %sum{0}
    OpBranch %done
    %done = OpLabel
    OpReturn)",
                      count);
  EXPECT_EQ(run_code({.declarations = "%true = OpConstantTrue %bool", .code = code}),
            counting(invocations, count));
}

TEST_P(ControlFlow, EachCallHasItsOwnVariablesAndCopiesItsArguments) {
  expect_words(R"(
    layout(local_size_x = 40) in;
    struct Pair { uint a; uvec2 b; };
    uint calls = 5;
    Pair make(uint v, inout uint total, out uint half_of) {
      ++calls;
      half_of = v / 2;
      total += v;
      if (v % 2 == 0) return Pair(v, uvec2(1, 2));
      v = 0;
      return Pair(v, uvec2(3, 4));
    }
    void main() {
      uint v = x[I], total = 0, h[2];
      Pair p = make(v, total, h[v % 2]), q = make(v + 1, total, h[1 - v % 2]);
      y[I] = p.a + q.a + 100 * p.b.y + 1000 * (total + h[0] + h[1]) + 1000000 * calls;
    })",
               counting(invocations), each([](Word v) -> Word {
                 return v + v % 2 + (v % 2 == 0 ? 200 : 400) + 1000 * (3 * v + 1) + 7000000;
               }));
}

TEST_P(ControlFlow, ClocksAdvance) {
  expect_words(R"(
    #extension GL_EXT_shader_realtime_clock : require
    #extension GL_AMD_gcn_shader : require
    void main() {
      uint64_t first = timeAMD(), second = packUint2x32(clockRealtime2x32EXT());
      while (second == first) second = clockRealtimeEXT();
      y[0] = x[0] + uint(second > first);
    })",
               {0}, {1});
}

TEST_P(ControlFlow, VariablesKeepTheirValuesOnPassesThatDoNotStoreThem) {
  expect_words(R"(
    layout(local_size_x = 4) in;
    void main() {
      uint kept = 1, late = 2, either, reused = x[0] * 10, sum = reused;
      for (uint k = 0; k < x[0]; ++k) {
        if (k == I) kept = 10 * k;
        sum += kept + late;
        if (k == 1) continue;
        late = 100 * k;
        if (I % 2 == 0) either = k; else either = 2 * k;
        for (uint j = 0; j < k; ++j) {
          sum += either;
          either = 1000;
        }
        reused = k;
        sum += reused;
        if (k == I + 1) { reused = sum * 3; y[4] = 0; }
      }
      y[I] = sum;
    })",
               {4}, {3252, 3288, 3294, 3290, 0});
}

TEST_P(ControlFlow, FloatModesThatTheCpuLacksAreRefusedByName) {
  for (const std::string mode : {"DenormFlushToZero", "RoundingModeRTZ"}) {
    expect_error(ErrorCode::unsupported, {mode}, [&] {
      (void)assemble({.capabilities = "OpCapability " + mode,
                      .interface = "\nOpExecutionMode %main " + mode + " 32",
                      .code = "OpReturn"});
    });
  }
}

TEST_P(ControlFlow, WhatTheCpuLacksIsRefusedByNameAndLine) {
  expect_error(ErrorCode::unsupported, {"probe:5", "OpGroupNonUniformPartitionNV"}, [&] {
    (void)compile(R"(#extension GL_NV_shader_subgroup_partitioned : require
      layout(binding = 0) buffer Y { uvec4 y; };
      void main() {
        y = subgroupPartitionNV(y.x);
      })");
  });
}

}  // namespace
}  // namespace heddle::test
