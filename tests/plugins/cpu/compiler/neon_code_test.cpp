// The instructions that the NEON strategy emits.
#if defined(__aarch64__)
#include <gmock/gmock.h>

#include "kernel_text.hpp"

namespace heddle::cpu {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

std::string neon(const std::string& body) { return dump("asm", body, Isa::neon); }

/// An instruction whose result is a whole register of four floats.
auto has_vector(const std::string& instruction) {
  return ContainsRegex("\t" + instruction + "\tv[0-9]+\\.4s");
}

TEST(NeonCode, SaxpyLoadsComputesAndStoresWholeRegisters) {
  EXPECT_THAT(neon("if (i < n) y[i] = 3 * x[i] + y[i];"),
              AllOf(ContainsRegex("ld[rp]\tq"), has_vector("fmla"), ContainsRegex("st[rp]\tq"),
                    Not(HasSubstr("fmadd"))));
}

TEST(NeonCode, PreciseArithmeticDoesNotFuse) {
  EXPECT_THAT(neon("precise float v = 3 * x[i] + y[i]; y[i] = v;"),
              AllOf(has_vector("fmul"), Not(HasSubstr("fmla"))));
}

TEST(NeonCode, AMaskIsTestedInOneInstruction) {
  EXPECT_THAT(neon("float v = x[i]; while (v < 9) v *= v; y[i] = v;"), HasSubstr("sminv"));
}

TEST(NeonCode, HalvesAreConvertedARegisterAtATime) {
  EXPECT_THAT(neon("y[i] = float(float16_t(x[i]) + 1.0hf);"),
              AllOf(has_vector("fcvtl2?"), HasSubstr("fcvtn"), Not(HasSubstr("fcvt\t"))));
}

TEST(NeonCode, MathsIsOneCallForEachRegisterUnlessItIsWrittenOut) {
  EXPECT_EQ(count(neon("y[i] = log(x[i]);"), "\tbl"), 4);
  EXPECT_THAT(neon("y[i] = exp(x[i]);"), Not(HasSubstr("heddle_maths")));
  EXPECT_THAT(neon("y[i] = inversesqrt(x[i]);"),
              AllOf(has_vector("frsqrte"), Not(HasSubstr("fdiv"))));
}

TEST(NeonCode, AnAtomicIsOneInstructionOnlyWhereTheProcessorHasIt) {
  const auto atomic = [](bool has_lse) {
    const CompiledKernel kernel =
        compile_body("atomicAdd(counts[i], 1);",
                     {.isa = Isa::neon, .has_lse = has_lse, .options = {{"dump", "asm"}}});
    return std::string(sdk::find(kernel.plan, "dump.asm").value());
  };
  EXPECT_THAT(atomic(true), AllOf(HasSubstr("ldaddal"), Not(HasSubstr("ldaxr"))));
  EXPECT_THAT(atomic(false), AllOf(HasSubstr("ldaxr"), Not(HasSubstr("ldaddal"))));
}

TEST(NeonCode, ABarrierOnBuffersIsAFence) {
  EXPECT_THAT(neon("y[i] = 1; memoryBarrierBuffer(); counts[i] = 1;"), HasSubstr("dmb\tish"));
}

TEST(NeonCode, ALoopKeepsFourOfItsThirtyTwoRegistersForEachValue) {
  const CompiledKernel kernel = compile_body(
      "vec4 a = points[i], b = a.wzyx * 2; for (uint k = 0; k < n; ++k) { a *= b; b += a; }"
      "points[i] = a + b;",
      {.isa = Isa::neon});
  EXPECT_EQ(sdk::find(kernel.plan, "lanes"), "16");
}

}  // namespace
}  // namespace heddle::cpu
#endif
