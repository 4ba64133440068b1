// The shape that each pass gives a kernel. Results are checked by the language and random tests.
#include "compiler/passes/passes.hpp"

#include <gmock/gmock.h>

#include <heddle/sdk/error.hpp>

#include "compiler/read/read.hpp"
#include "kernel_text.hpp"

namespace heddle::cpu {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

auto has(const char* text) { return HasSubstr(text); }
auto lacks(const char* text) { return Not(HasSubstr(text)); }

std::string lanes_for(const std::string& body, const CompileOptions& options,
                      const std::string& size = "local_size_x = 256") {
  return std::string(sdk::find(compile_body(body, options, size).plan, "lanes").value());
}

TEST(Uniformity, ALoopOverAPushConstantHasAScalarCounter) {
  EXPECT_THAT(usual_path("for (uint k = 0; k < n; ++k) y[i] += x[k];"),
              AllOf(ContainsRegex(":i32 = loop"), ContainsRegex(":f32 = read @")));
}

TEST(Uniformity, ACounterVariesAfterALoopThatLanesLeaveAtDifferentTimes) {
  EXPECT_THAT(usual_path("uint k = 0; while (x[i] > float(k)) ++k; counts[i] = k;"),
              AllOf(has(":i32 = loop"), has(":i32.lane = block")));
}

TEST(Uniformity, ConstantsVaryAfterADivergentBranch) {
  EXPECT_THAT(usual_path("uint k = 1; if (i < n) { y[i] = 0; k = 2; } counts[i] = k;"),
              has(":i32.lane = block"));
}

TEST(Uniformity, ATestAgainstAWholeNumberOfVectorsIsScalar) {
  EXPECT_THAT(usual_path("if (t < 64) y[i] = 1;"), lacks("b1.lane"));
  EXPECT_THAT(usual_path("if (t < 65) y[i] = 1;"), has("b1.lane"));
}

TEST(Promotion, ALoopsTemporariesAreNotPassedToItsExits) {
  std::string body = "float a = x[i]; for (uint k = 0; k < n; ++k) {";
  for (int copy = 0; copy < 50; ++copy) {
    body += "{ float v; if (a < 1) v = y[k]; else v = a * a; if (v > 2) continue; a += v; }";
  }
  ir::Function function = read(shader_with(body + "} y[i] = a;"), default_subgroup_size);
  passes::close_scopes(function);
  passes::promote_variables(function);
  std::size_t most = 0;
  ir::walk(function.body, [&](const ir::Node& node) {
    if (node.kind() == ir::Kind::terminator) most = std::max(most, node.operands.size());
  });
  EXPECT_EQ(most, 2U) << "only a and k go round the loop";
}

TEST(Unrolling, AShortLoopGoesAndItsArrayBecomesValues) {
  const std::string ir = usual_path(R"(
    float a[4];
    for (int k = 0; k < 4; ++k) a[k] = x[i] * float(k);
    y[i] = a[0] + a[1] + a[2] + a[3];)");
  EXPECT_THAT(ir, lacks("loop"));
  EXPECT_EQ(count(ir, "write_runs"), 1) << ir;
}

TEST(Unrolling, ALongLoopStaysWithItsBound) {
  EXPECT_THAT(usual_path("for (int k = 0; k < 1000; ++k) y[i] += x[k];"), has("loop #1001"));
}

TEST(Barriers, OnlyWhatCannotBeRecomputedIsSaved) {
  const std::string ir =
      usual_path("float v = x[i]; tile[t] = v; barrier(); y[i] = v + tile[255 - t];");
  EXPECT_EQ(count(ir, "region"), 2) << ir;
  EXPECT_EQ(count(ir, "save"), 1) << ir;
}

TEST(Barriers, AWorkgroupOfOneVectorIsNotSplit) {
  const std::string ir =
      usual_path("tile[t] = x[i]; barrier(); y[i] = tile[0];", "local_size_x = 16");
  EXPECT_EQ(count(ir, "region"), 1) << ir;
}

TEST(Barriers, AUniformLoopAroundOneNeedsNoVote) {
  const auto loop = [](const std::string& bound) {
    return usual_path("for (uint k = 0; k < " + bound + "; ++k) { tile[t] += 1; barrier(); }");
  };
  EXPECT_THAT(loop("n"), lacks("group_any"));
  EXPECT_THAT(loop("counts[0] + uint(tile[0])"), has("group_any"));
}

TEST(Accesses, LikelyStridesAreWholeVectors) {
  for (const std::string index :
       {"i", "i + n", "2 * i", "min(i, n)", "clamp(int(i) - 1, 0, int(n))", "i % n", "i ^ n",
        "i & (n - 1)", "i / n * 7 + i % n"}) {
    EXPECT_THAT(usual_path("y[i] = x[" + index + "];"), lacks("gather")) << index;
  }
}

TEST(Accesses, OtherIndicesGather) {
  for (const std::string index : {"counts[i]", "i * n", "i * i", "i * 100"}) {
    EXPECT_THAT(usual_path("y[i] = x[" + index + "];"), has("gather")) << index;
  }
}

TEST(Accesses, AStridedLoopKeepsLanesContiguous) {
  EXPECT_THAT(usual_path("for (uint k = t; k < n; k += 256) y[k] = x[k];"),
              AllOf(lacks("gather"), lacks("scatter")));
}

TEST(Accesses, AVectorThatSpansRowsIsOneRunForEach) {
  EXPECT_THAT(usual_path("uint at = gl_GlobalInvocationID.y * n + i; y[at] = x[at]; barrier();",
                         "local_size_x = 8, local_size_y = 8"),
              AllOf(ContainsRegex("read_runs @[^%]*%[0-9]+ %[0-9]+ "), lacks("gather")));
}

TEST(Accesses, TheMembersOfAnElementMoveTogether) {
  const std::string ir = usual_path("points[i] = points[i].wzyx;");
  EXPECT_EQ(count(ir, "read_runs"), 1) << ir;
  EXPECT_EQ(count(ir, "write_runs"), 1) << ir;
}

TEST(Accesses, AnIndexThatIsProvedInRangeIsNotTested) {
  EXPECT_THAT(dump("ir", "tile[t] = 1; barrier(); tile[t] += tile[t / 16];"), lacks("when"));
}

TEST(Accesses, AVeryLongExpressionOfTheLaneIsNotFollowed) {
  std::string body = "uint k = t;";
  for (int step = 0; step < 4000; ++step) body += "k = (k * 3 + 1) ^ t;";
  EXPECT_THAT(usual_path(body + "y[k] = 1;", "local_size_x = 16"), has("scatter"));
}

TEST(Accesses, AtomicsOnOneAddressAreCombined) {
  EXPECT_THAT(usual_path("counts[1 + i] = atomicAdd(counts[0], i);"),
              AllOf(has("atomic_once"), lacks("atomic_by_lane")));
}

TEST(Lanes, ALoopWithFewLiveValuesGetsFourRegisters) {
  const std::string loop = "float v = x[i]; for (uint k = 0; k < n; ++k) v = v * v + 1; y[i] = v;";
  EXPECT_EQ(lanes_for(loop, {.isa = Isa::avx2}), "32");
  EXPECT_EQ(lanes_for(loop + "barrier();", {.isa = Isa::avx2}, "local_size_x = 8"), "8");
  EXPECT_EQ(lanes_for(loop, {.isa = Isa::avx2, .optimisation = HEDDLE_OPTIMISE_SIZE}), "8");
  EXPECT_EQ(lanes_for(loop, {.isa = Isa::scalar}), "1");
}

TEST(Lanes, ASubgroupIsOneVectorUnderEveryStrategy) {
  for (const Isa isa : {Isa::scalar, Isa::avx512}) {
    EXPECT_EQ(lanes_for("y[i] = subgroupAdd(x[i]);", {.isa = isa, .subgroup_size = 8}), "8");
  }
}

TEST(Plan, NamesTheLineOfAGather) {
  EXPECT_THAT(
      std::string(sdk::find(compile_body("\ny[i] = x[counts[i]];", {.isa = Isa::avx2}).plan, "note")
                      .value()),
      AllOf(has("test.comp:2"), has("gathers")));
}

TEST(Options, AWrongValueIsRefusedWithTheRightOnes) {
  EXPECT_THAT([] { compile_body("", {.options = {{"lanes", "12"}}}); },
              testing::ThrowsMessage<sdk::Error>(AllOf(has("'12'"), has("4, 8, 16"))));
  EXPECT_THAT([] { compile_body("", {.options = {{"dump", "ir,ptx"}}}); },
              testing::ThrowsMessage<sdk::Error>(AllOf(has("'ptx'"), has("llvm"))));
}

}  // namespace
}  // namespace heddle::cpu
