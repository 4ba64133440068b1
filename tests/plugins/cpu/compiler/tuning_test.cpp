// The choices that make kernels fast. Results are checked by the language and random tests.
#include <gmock/gmock.h>

#include "kernel_text.hpp"

namespace heddle::cpu {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

constexpr const char* tile = "local_size_x = 8, local_size_y = 8";
const std::string with_row = "uint row = gl_GlobalInvocationID.y, at = row * n + i;";

std::vector<std::string> planned(const std::string& key, const std::string& body,
                                 const std::string& size = "local_size_x = 256") {
  std::vector<std::string> values;
  for (const sdk::Pair& pair : compile_body(body, {.isa = Isa::avx512}, size).plan) {
    if (pair.key == key) values.push_back(pair.value);
  }
  return values;
}

bool spans(const std::string& body, const std::string& size) {
  return planned("vectors", with_row + body, size).at(0) == "across workgroups";
}

TEST(Tuning, SaxpyNeitherGathersNorScatters) {
  EXPECT_THAT(usual_path("if (i < n) y[i] = 3 * x[i] + y[i];"),
              AllOf(HasSubstr("read_runs"), Not(HasSubstr("gather")), Not(HasSubstr("scatter"))));
}

TEST(Tuning, IndependentInvocationsInAPoorShapeShareVectorsAcrossWorkgroups) {
  for (const char* size : {tile, "local_size_x = 1", "local_size_x = 100"}) {
    EXPECT_TRUE(spans("y[at] = x[at];", size)) << size;
  }
  EXPECT_TRUE(spans("y[gl_WorkGroupID.x] = 1;", "local_size_x = 1"));
  EXPECT_THAT(planned("lanes", "y[i] = x[i];", "local_size_x = 1"), ElementsAre("32"));
  EXPECT_THAT(usual_path(with_row + "y[at] = x[at];", tile),
              testing::ContainsRegex("read_runs @[^%]*%[0-9]+  ;"));
}

TEST(Tuning, InvocationsThatMayDependOnTheirWorkgroupStayInIt) {
  for (const char* body :
       {"y[at] = 1; barrier(); y[at + 1] = 2;", "tile[0] = 1; y[at] = tile[1];",
        "y[at] = subgroupAdd(x[at]);", "y[at] = x[gl_WorkGroupID.x];",
        "while (atomicAdd(counts[0], 0) < n) {} y[at] = 1;", "while (y[at] < 9) y[at] *= 2;"}) {
    EXPECT_FALSE(spans(body, tile)) << body;
  }
  EXPECT_FALSE(spans("y[at] = 1;", "local_size_y = 64"));
}

TEST(Tuning, ASpanIsGivenUpIfItGathersWhatTheWorkgroupWouldReuse) {
  EXPECT_FALSE(spans("y[i * n + row] = x[at];", tile));
  EXPECT_FALSE(spans("for (uint k = 0; k < n; ++k) y[i * n + k] += 1;", "local_size_x = 1"));
  EXPECT_TRUE(spans("y[i] = x[counts[i]];", "local_size_x = 1"));
  EXPECT_TRUE(spans("y[at] = x[counts[at]];", tile));
}

TEST(Tuning, ATileStaysWhereItsRowsShareWhatALoopLoads) {
  const auto sum_of = [](const std::string& term) {
    return spans("float s = 0; for (uint k = 0; k < n; ++k) s += " + term + "; y[at] = s;",
                 "local_size_x = 16, local_size_y = 16");
  };
  EXPECT_FALSE(sum_of("x[row * n + k] * x[k * n + i]"));
  EXPECT_TRUE(sum_of("x[k] * x[at + k]"));
}

TEST(Tuning, ARegionEndsAfterTheLastVectorWithWork) {
  const auto after_barrier = [](const std::string& body) {
    return usual_path("tile[t] = x[i]; barrier();" + body);
  };
  EXPECT_THAT(after_barrier("if (t < 40) y[t] = tile[t + 40];"), HasSubstr("region 40"));
  EXPECT_THAT(after_barrier("if (t == 0) y[0] = tile[7];"), HasSubstr("region 1 "));
  EXPECT_THAT(
      after_barrier("for (uint s = n; s > 0; s /= 2) { if (t < s) tile[t] += 1; barrier(); }"),
      HasSubstr("region %"));
  EXPECT_THAT(after_barrier("if (t < 40) y[t] = 1; else y[t] = tile[0];"),
              Not(HasSubstr("region 40")));
}

TEST(Tuning, OnlyScatteredPiecesOfABufferArePrefetched) {
  const auto prefetches = [](const std::string& body, const char* size = "local_size_x = 256") {
    return count(usual_path(with_row + body, size), "prefetch");
  };
  EXPECT_EQ(prefetches("for (uint k = t; k < n; k += 256) atomicAdd(total, counts[k]);"), 1);
  EXPECT_EQ(prefetches("barrier(); y[at] = 1;", "local_size_x = 16, local_size_y = 16"), 1);
  EXPECT_EQ(prefetches("y[i] = x[i];"), 0);
  EXPECT_EQ(prefetches("for (uint k = 0; k < n; ++k) y[i + k] = 1;"), 0);
}

TEST(Tuning, ALoadLeavesALoopThatCannotChangeIt) {
  const auto is_hoisted = [](const std::string& statement) {
    const std::string ir = usual_path("float s = 0; for (uint k = 0; k < counts[i]; ++k) { " +
                                      statement + " } y[i] = s;");
    return ir.find("read_runs") < ir.find("loop");
  };
  EXPECT_TRUE(is_hoisted("s += x[k];"));
  EXPECT_FALSE(is_hoisted("y[k] = s;")) << "the two buffers may be one";
  EXPECT_FALSE(is_hoisted("barrier();"));
}

TEST(Tuning, ADivergentLoopOfLittleButGathersGetsOneLane) {
  const auto sum_of = [](const std::string& term) {
    return "float s = 0;\nfor (uint k = counts[i]; k < counts[i + 1]; ++k) s += " + term +
           "; y[i] = s;";
  };
  EXPECT_THAT(planned("lanes", sum_of("x[k] * x[counts[k]]")), ElementsAre("1"));
  EXPECT_THAT(planned("note", sum_of("x[k] * x[counts[k]]")),
              ElementsAre(AllOf(HasSubstr("test.comp:2"), HasSubstr("one lane"))));
  EXPECT_THAT(planned("lanes", sum_of("x[k] * sin(x[counts[k]])")), Not(ElementsAre("1")));
  EXPECT_THAT(
      planned("lanes", "float s = 0; for (uint k = i; k != 0; k = counts[k]) s += x[k]; y[i] = s;"),
      Not(ElementsAre("1")));
}

TEST(Tuning, AScalarLoopOverARangeHasAVersionThatTestsOnlyOtherIndices) {
  for (const std::string range :
       {"uint k = counts[i]; k < counts[i + 1]", "int k = int(counts[i]); k < int(n)"}) {
    const CompiledKernel kernel =
        compile_body("float s = 0; for (" + range + "; ++k) s += x[k] * x[counts[k]]; y[i] = s;",
                     {.isa = Isa::avx2, .options = {{"dump", "ir"}}});
    const std::string ir(sdk::find(kernel.plan, "dump.ir").value());
    const auto first = ir.find("= loop "), second = ir.rfind("= loop ");
    EXPECT_EQ(count(ir.substr(first, second - first), "= ult "), 1) << ir;
    EXPECT_EQ(count(ir.substr(second, ir.rfind("repeat") - second), "= ult "), 3) << ir;
  }
}

TEST(Tuning, ADivergentLoopThatGathersGetsAtMostTwoRegisters) {
  EXPECT_THAT(planned("lanes", "uint k = i; while (k < n) k += counts[k]; y[i] = k;"),
              ElementsAre("32"));
  EXPECT_THAT(planned("lanes", "uint k = i; while (k < n) k += k; y[i] = k;"), ElementsAre("64"));
}

TEST(Tuning, MostOfAVectorIsGatheredWhole) {
  EXPECT_THAT(usual_path("y[i] = length(points[counts[i]].xyz);"),
              AllOf(HasSubstr("gather_elements"), Not(HasSubstr("gather @"))));
  EXPECT_THAT(usual_path("y[i] = points[counts[i]].w;"), Not(HasSubstr("gather_elements")));
}

TEST(Tuning, AReturnAfterTheLastBarrierPredicatesNothing) {
  const std::string sum = "y[i] = tile[t ^ 16] + x[i] + x[i + 1] + x[i + 2];";
  EXPECT_EQ(count(usual_path("tile[t] = 1; barrier(); if (i >= n) return;" + sum), "b1.lane"), 1);
}

TEST(Tuning, WorkAfterAnEarlyReturnHasOneGuardAndKeepsItsStrides) {
  const std::string ir =
      usual_path("if (i >= n) return; barrier(); y[i] = x[i] * x[i + 1] + x[i + 2] * x[i + n];");
  EXPECT_LE(count(ir, "when") - count(ir, "unlikely"), 2) << ir;
  EXPECT_THAT(ir, Not(HasSubstr("gather")));
}

TEST(Tuning, ARowAndColumnOfOneNumberAreThatElement) {
  EXPECT_THAT(usual_path("grid[t / 18][t % 18] = x[i]; barrier(); y[i] = grid[0][n];"),
              AllOf(Not(HasSubstr("scatter")), Not(HasSubstr("urem"))));
}

TEST(Tuning, ThePlanNamesTheLinesThatDiverge) {
  EXPECT_THAT(planned("note", R"(if (n > 3) y[i] = 1;
                                 if (x[i] > 0) y[i] = 2;
                                 while (y[i] < 9) y[i] *= 2;)"),
              ElementsAre(AllOf(HasSubstr("test.comp:2"), HasSubstr("branch diverges")),
                          AllOf(HasSubstr("test.comp:3"), HasSubstr("loop diverges"))));
}

}  // namespace
}  // namespace heddle::cpu
