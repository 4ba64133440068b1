#include <algorithm>
#include <bit>

#include <fmt/core.h>

#include "language.hpp"

namespace heddle::test {
namespace {

using Word = std::uint32_t;

/// Leaves the last subgroup partly filled at sizes from 16 up.
constexpr Word block_size = 72;

/// One invocation's view of its subgroup.
struct View {
  Word size;
  Word lane;
  Word first_index;
  std::uint64_t active;
  const Words& input;

  [[nodiscard]] Word at(Word other) const { return input[first_index + other]; }
  [[nodiscard]] Word v() const { return at(lane); }
  [[nodiscard]] Word first() const { return std::countr_zero(active); }

  /// Combines the values of the active lanes in [begin, end).
  template <class Combine>
  Word fold(Word begin, Word end, Word result, Combine combine) const {
    for (Word other = begin; other < end; ++other) {
      if ((active >> other & 1) != 0) result = combine(result, at(other));
    }
    return result;
  }

  /// The active lanes whose value is odd.
  [[nodiscard]] std::uint64_t odd() const {
    std::uint64_t votes = 0;
    for (Word other = 0; other < size; ++other) {
      if ((active >> other & 1) != 0) votes |= std::uint64_t{at(other) & 1} << other;
    }
    return votes;
  }

  [[nodiscard]] std::uint64_t below(Word end) const {
    return end == 64 ? ~0ULL : (1ULL << end) - 1;
  }
};

/// GLSL over the invocation's value `v` and its `lane`.
struct LaneFormula {
  std::string glsl;
  std::function<Word(const View&)> expected;
};

#define FORMULA(glsl, ...)                                  \
  LaneFormula {                                             \
    glsl, [](const View& s) -> Word { return __VA_ARGS__; } \
  }

Word mixed(std::uint64_t mask) { return Word(mask) + 3 * Word(mask >> 32); }

class Subgroups : public Language {
 protected:
  /// With `divergent`, a third of the invocations stay out.
  void check(const std::vector<LaneFormula>& formulas, bool divergent) {
    Words input;
    for (Word i = 0; i < block_size; ++i) input.push_back((i + 1) * 2654435761U >> (i % 2));
    std::string body;
    for (const LaneFormula& formula : formulas) body += "r[at++] = uint(" + formula.glsl + ");\n";
    const std::string source = fmt::format(R"(
      #extension GL_EXT_shader_subgroup_extended_types_int8 : require
      #extension GL_EXT_shader_subgroup_extended_types_int16 : require
      #extension GL_EXT_shader_subgroup_extended_types_int64 : require
      #extension GL_EXT_shader_subgroup_extended_types_float16 : require
      #extension GL_AMD_shader_ballot : require
      #extension GL_ARB_shader_ballot : require
      #extension GL_ARB_shader_group_vote : require
      layout(local_size_x = {}) in;
      layout(binding = 0) readonly buffer A {{ uint a[]; }};
      layout(binding = 1) buffer R {{ uint r[]; }};
      uint mixed(uvec4 mask) {{ return mask.x + 3 * mask.y + 5 * mask.z + 7 * mask.w; }}
      void main() {{
        uint i = gl_LocalInvocationIndex, at = i * {}, v = a[i], lane = gl_SubgroupInvocationID;
        bool odd = (v & 1) != 0;
        if ({} && v % 3 == 0) return;
        {}
      }})",
                                           block_size, formulas.size(), divergent, body);
    for (Word size = 4; size <= 64; size *= 2) {
      const Kernel kernel =
          device.compile(glsl(source), KernelConfiguration().set_subgroup_size(size));
      const Words results = run<Word>(kernel, input, block_size * formulas.size());
      const auto takes_part = [&](Word i) {
        return i < block_size && !(divergent && input[i] % 3 == 0);
      };
      for (std::size_t k = 0; k < formulas.size(); ++k) {
        for (Word i = 0; i < block_size; ++i) {
          View view{size, i % size, i - i % size, 0, input};
          for (Word lane = 0; lane < size; ++lane) {
            view.active |= std::uint64_t{takes_part(view.first_index + lane)} << lane;
          }
          const Word expected = takes_part(i) ? formulas[k].expected(view) : 0;
          if (results[i * formulas.size() + k] == expected) continue;
          ADD_FAILURE() << fmt::format("size {}: {} in invocation {} is {}, not {}", size,
                                       formulas[k].glsl, i, results[i * formulas.size() + k],
                                       expected);
          break;
        }
      }
    }
  }

  /// A reduction, both scans and a clustered reduction. `result` turns the value back to a word.
  static void add_family(std::vector<LaneFormula>& formulas, const std::string& name,
                         const std::string& operand, const std::string& result, Word identity,
                         Word (*combine)(Word, Word)) {
    const auto add = [&](const char* kind, const char* more, auto range) {
      formulas.push_back({fmt::format("{}(subgroup{}{}({}{}))", result, kind, name, operand, more),
                          [=](const View& s) {
                            const auto [begin, end] = range(s);
                            return s.fold(begin, end, identity, combine);
                          }});
    };
    add("", "", [](const View& s) { return std::pair(0U, s.size); });
    add("Inclusive", "", [](const View& s) { return std::pair(0U, s.lane + 1); });
    add("Exclusive", "", [](const View& s) { return std::pair(0U, s.lane); });
    add("Clustered", ", 4",
        [](const View& s) { return std::pair(s.lane & ~3U, (s.lane | 3) + 1); });
  }
};

HEDDLE_ON_EVERY_STRATEGY(Subgroups);

TEST_P(Subgroups, BuiltInsDescribeTheSubgroup) {
  check({FORMULA("gl_SubgroupSize", s.size), FORMULA("lane", s.lane),
         FORMULA("gl_SubgroupID", s.first_index / s.size),
         FORMULA("gl_NumSubgroups", (block_size + s.size - 1) / s.size),
         FORMULA("mixed(gl_SubgroupEqMask)", mixed(1ULL << s.lane)),
         FORMULA("mixed(gl_SubgroupLtMask)", mixed(s.below(s.lane))),
         FORMULA("mixed(gl_SubgroupLeMask)", mixed(s.below(s.lane + 1))),
         FORMULA("mixed(gl_SubgroupGeMask)", mixed(s.below(s.size) - s.below(s.lane))),
         FORMULA("mixed(gl_SubgroupGtMask)", mixed(s.below(s.size) - s.below(s.lane + 1))),
         FORMULA("gl_SubGroupLtMaskARB >> 20", s.below(s.lane) >> 20)},
        false);
}

TEST_P(Subgroups, VotesAndBallotsCountOnlyActiveLanes) {
  check({FORMULA("subgroupElect()", s.lane == s.first()),
         FORMULA("subgroupAll(odd)", s.odd() == s.active),
         FORMULA("subgroupAll(v % 3 != 0)", s.active != 0),
         FORMULA("subgroupAny(odd)", s.odd() != 0),
         FORMULA("subgroupAllEqual(vec2(1, odd))", s.odd() == 0 || s.odd() == s.active),
         FORMULA("allInvocationsARB(odd)", s.odd() == s.active),
         FORMULA("anyInvocationARB(odd)", s.odd() != 0),
         FORMULA("allInvocationsEqualARB(odd)", s.odd() == 0 || s.odd() == s.active),
         FORMULA("mixed(subgroupBallot(odd))", mixed(s.odd())),
         FORMULA("ballotARB(odd) >> 16", s.odd() >> 16),
         FORMULA("subgroupInverseBallot(subgroupBallot(odd))", s.v() & 1),
         FORMULA("subgroupBallotBitExtract(subgroupBallot(odd), lane ^ 3)",
                 s.odd() >> (s.lane ^ 3) & 1),
         FORMULA("subgroupBallotBitCount(uvec4(~0u))", s.size),
         FORMULA("subgroupBallotBitCount(subgroupBallot(odd))", std::popcount(s.odd())),
         FORMULA("subgroupBallotInclusiveBitCount(subgroupBallot(odd))",
                 std::popcount(s.odd() & s.below(s.lane + 1))),
         FORMULA("subgroupBallotExclusiveBitCount(subgroupBallot(odd))",
                 std::popcount(s.odd() & s.below(s.lane))),
         FORMULA("subgroupBallotFindLSB(subgroupBallot(true))", s.first()),
         FORMULA("subgroupBallotFindMSB(subgroupBallot(true))", std::bit_width(s.active) - 1),
         FORMULA("subgroupBroadcastFirst(uvec2(i, v)).y", s.at(s.first())),
         FORMULA("readFirstInvocationARB(v)", s.at(s.first()))},
        true);
}

TEST_P(Subgroups, ShufflesMoveValuesOfEveryType) {
  check({FORMULA("subgroupBroadcast(v, 3)", s.at(3)), FORMULA("readInvocationARB(v, 2)", s.at(2)),
         FORMULA("subgroupShuffle(v, v % 4)", s.at(s.v() % 4)),
         FORMULA("subgroupShuffle(v, subgroupMax(lane) - lane)",
                 s.at(std::bit_width(s.active) - 1 - s.lane)),
         FORMULA("subgroupShuffleXor(odd, 1)", s.at(s.lane ^ 1) & 1),
         FORMULA("subgroupShuffleXor(uint8_t(v), 2)", s.at(s.lane ^ 2) & 255),
         FORMULA("subgroupShuffleXor(float16_t(v % 99), 3)", s.at(s.lane ^ 3) % 99),
         FORMULA("subgroupShuffleXor(dvec2(0, v), 1).y", s.at(s.lane ^ 1)),
         FORMULA("subgroupShuffleUp(v, 2) * uint(lane >= 2)", s.lane >= 2 ? s.at(s.lane - 2) : 0),
         FORMULA("subgroupShuffleDown(v, 3) * uint(lane + 3 <= subgroupMax(lane))",
                 s.active >> s.lane >> 3 != 0 ? s.at(s.lane + 3) : 0),
         FORMULA("subgroupQuadBroadcast(v, 2)", s.at((s.lane & ~3U) + 2)),
         FORMULA("subgroupQuadSwapHorizontal(v)", s.at(s.lane ^ 1)),
         FORMULA("subgroupQuadSwapVertical(v)", s.at(s.lane ^ 2)),
         FORMULA("subgroupQuadSwapDiagonal(v)", s.at(s.lane ^ 3))},
        false);
}

#define COMBINE(...) [](Word a, Word b) -> Word { return __VA_ARGS__; }

TEST_P(Subgroups, WordsAndBooleansCombineOverActiveLanes) {
  std::vector<LaneFormula> all;
  add_family(all, "Add", "v", "", 0, COMBINE(a + b));
  add_family(all, "Add", "3u", "", 0, COMBINE(a + 3 + 0 * b));
  add_family(all, "Mul", "v | 1", "", 1, COMBINE(a * (b | 1)));
  add_family(all, "Min", "v", "", ~0U, COMBINE(std::min(a, b)));
  add_family(all, "Max", "v", "", 0, COMBINE(std::max(a, b)));
  add_family(all, "Min", "int(v)", "", 0x7fffffff, COMBINE(std::min(int(a), int(b))));
  add_family(all, "Max", "int(v)", "", 0x80000000, COMBINE(std::max(int(a), int(b))));
  add_family(all, "And", "v", "", ~0U, COMBINE(a & b));
  add_family(all, "Or", "v", "", 0, COMBINE(a | b));
  add_family(all, "Xor", "v", "", 0, COMBINE(a ^ b));
  add_family(all, "And", "odd", "", 1, COMBINE(a & b & 1));
  add_family(all, "Or", "odd", "", 0, COMBINE((a | b) & 1));
  add_family(all, "Xor", "odd", "", 0, COMBINE((a ^ b) & 1));
  check(all, true);
}

TEST_P(Subgroups, OtherNumbersCombineOverActiveLanes) {
  std::vector<LaneFormula> all;
  add_family(all, "Add", "uint8_t(v)", "", 0, COMBINE((a + b) & 255));
  add_family(all, "Max", "uint16_t(v)", "", 0, COMBINE(std::max(a, b & 65535)));
  add_family(all, "Add", "uint64_t(v)", "", 0, COMBINE(a + b));
  add_family(all, "Add", "float16_t(v % 16)", "", 0, COMBINE(a + b % 16));
  add_family(all, "Add", "float(v % 1000)", "", 0, COMBINE(a + b % 1000));
  add_family(all, "Add", "double(v >> 6)", "", 0, COMBINE(a + (b >> 6)));
  add_family(all, "Mul", "odd ? 2.0 : 1.0", "floatBitsToUint", 0x3f800000,
             COMBINE(a + (b % 2 << 23)));
  add_family(all, "Min", "uintBitsToFloat(v >> 2)", "floatBitsToUint", 0x7f800000,
             COMBINE(std::min(a, b >> 2)));
  add_family(all, "Max", "-uintBitsToFloat(v >> 2)", "floatBitsToUint", 0xff800000,
             COMBINE(std::min(a, b >> 2 | 1U << 31)));
  check(all, true);
}

TEST_P(Subgroups, AmdsOperationsReadZeroFromInactiveLanes) {
  check({FORMULA("mbcntAMD(ballotARB(odd))", std::popcount(s.odd() & s.below(s.lane))),
         FORMULA("writeInvocationAMD(v, 7u, 2)", s.lane == 2 ? 7 : s.v()),
         FORMULA("swizzleInvocationsAMD(v, uvec4(3, 2, 1, 0))",
                 s.fold(s.lane ^ 3, (s.lane ^ 3) + 1, 0, std::plus())),
         FORMULA("swizzleInvocationsMaskedAMD(v, uvec3(30, 1, 1))",
                 s.fold(s.lane & ~1U, s.lane | 1, 0, std::plus())),
         FORMULA("addInvocationsExclusiveScanNonUniformAMD(v)", s.fold(0, s.lane, 0, std::plus())),
         FORMULA("maxInvocationsNonUniformAMD(v)", s.fold(0, s.size, 0, std::ranges::max))},
        true);
}

TEST_P(Subgroups, RotationWrapsWithinItsCluster) {
  for (const Word cluster : {8, 32}) {
    const Kernel kernel = assemble({.invocations = 64,
                                    .capabilities = R"(
        OpCapability GroupNonUniformRotateKHR
        OpExtension "SPV_KHR_subgroup_rotate")",
                                    .code = fmt::format(R"(
        %r = OpGroupNonUniformRotateKHR %uint %c3 %x %c5 {}
        OpStore %out %r
        OpReturn)",
                                                        cluster == 8 ? "%c8" : "")});
    Words expected;
    for (Word i = 0; i < 64; ++i) expected.push_back(i - i % cluster + (i + 5) % cluster);
    EXPECT_EQ(run<Word>(kernel, counting(64), 64), expected);
  }
}

TEST_P(Subgroups, ASubgroupBarrierOrdersSharedMemory) {
  Words expected;
  for (Word i = 0; i < 64; ++i) expected.push_back(i ^ 31);
  expect_words(R"(
    layout(local_size_x = 64) in;
    shared uint s[64];
    void main() { s[I] = x[I]; subgroupBarrier(); y[I] = s[I ^ 31]; })",
               counting(64), expected);
}

#undef FORMULA
#undef COMBINE

}  // namespace
}  // namespace heddle::test
