// The instructions that each x86 strategy emits. None is run, so every x86 machine checks them all.
#include <gmock/gmock.h>

#include "kernel_text.hpp"

namespace heddle::cpu {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

constexpr const char* saxpy = "if (i < n) y[i] = 3 * x[i] + y[i];";

TEST(EmittedCode, EachStrategyUsesItsWidestRegisters) {
  EXPECT_THAT(dump("asm", saxpy, Isa::avx512), ContainsRegex("vfmadd[0-9]+ps[^\n]*zmm"));
  EXPECT_THAT(dump("asm", saxpy, Isa::avx2),
              AllOf(ContainsRegex("vfmadd[0-9]+ps[^\n]*ymm"), Not(HasSubstr("zmm"))));
  EXPECT_THAT(dump("asm", saxpy, Isa::sse42), AllOf(HasSubstr("mulps"), Not(HasSubstr("ymm"))));
}

TEST(EmittedCode, PreciseArithmeticDoesNotFuse) {
  EXPECT_THAT(dump("asm", "precise float v = 3 * x[i] + y[i]; y[i] = v;"),
              AllOf(HasSubstr("vmulps"), Not(HasSubstr("vfmadd"))));
}

TEST(EmittedCode, AStoreUnderAMaskIsAMaskedStore) {
  EXPECT_THAT(dump("asm", saxpy, Isa::avx512), ContainsRegex("vmov[a-z0-9]+\t%zmm[^\n]*\\{%k"));
  EXPECT_THAT(dump("asm", saxpy, Isa::avx2), ContainsRegex("maskmov"));
}

TEST(EmittedCode, GathersUse32BitIndices) {
  for (const Isa isa : {Isa::avx2, Isa::avx512}) {
    EXPECT_THAT(dump("asm", "y[i] = x[counts[i]];", isa),
                AllOf(HasSubstr("vgatherdps"), Not(HasSubstr("gatherq"))));
  }
}

TEST(EmittedCode, VaryingDivisionIsNotDoneLaneByLane) {
  EXPECT_THAT(dump("asm", "counts[i] /= i;"), AllOf(HasSubstr("vdivpd"), Not(HasSubstr("divl"))));
  EXPECT_THAT(dump("asm", "counts[i] /= n;"),
              AllOf(HasSubstr("vmulpd"), Not(HasSubstr("vdivpd")), Not(HasSubstr("divl"))));
}

TEST(EmittedCode, HalvesAreConvertedARegisterAtATime) {
  const char* body = "float16_t h = float16_t(x[i]); y[i] = float(h > 0.5hf ? h * h : h + 1.0hf);";
  EXPECT_THAT(dump("asm", body),
              AllOf(ContainsRegex("vcvtps2ph[^\n]*zmm"), Not(HasSubstr("pextrw"))));
  EXPECT_THAT(dump("asm", body, Isa::sse42), Not(HasSubstr("call")));
}

TEST(EmittedCode, OnlyAtomicsOnBuffersLock) {
  EXPECT_THAT(dump("asm", "atomicAdd(counts[i], 1);"), HasSubstr("lock"));
  EXPECT_THAT(dump("asm", "counts[i] = atomicAdd(total, i);"), Not(HasSubstr("lock")));
}

TEST(EmittedCode, MathsIsOneCallForEachRegister) {
  EXPECT_EQ(count(dump("asm", "y[i] = log(x[i]);", Isa::avx512), "call"), 1);
  EXPECT_EQ(count(dump("asm", "y[i] = log(x[i]);", Isa::sse42), "call"), 4);
}

TEST(EmittedCode, TheCommonestFunctionsAreWrittenOut) {
  for (const Isa isa : {Isa::avx2, Isa::avx512}) {
    EXPECT_THAT(dump("asm", "y[i] = exp(x[i]);", isa), Not(HasSubstr("call")));
    EXPECT_THAT(dump("asm", "points[i].xyz = normalize(points[i].xyz);", isa),
                AllOf(HasSubstr("vrsqrt"), Not(HasSubstr("vdivps")), Not(HasSubstr("vsqrtps"))));
  }
  EXPECT_THAT(dump("asm", "y[i] = pow(x[i], 3);"), Not(HasSubstr("call")));
  EXPECT_THAT(dump("asm", "y[i] = pow(x[i], 2.2);"), Not(HasSubstr("maths_pow")));
  EXPECT_THAT(dump("asm", "y[i] = unpackUnorm4x8(counts[i]).y;"), Not(HasSubstr("vdivps")));
}

std::string wide_assembly(const std::string& body) {
  const CompiledKernel kernel =
      compile_body(body, {.isa = Isa::avx512, .options = {{"dump", "asm"}, {"lanes", "32"}}});
  return std::string(sdk::find(kernel.plan, "dump.asm").value());
}

TEST(EmittedCode, EachRegisterKeepsItsOwnMask) {
  EXPECT_THAT(wide_assembly(saxpy), AllOf(Not(HasSubstr("kunpck")), Not(HasSubstr("kshift"))));
}

TEST(EmittedCode, TheTermsOfALongSumAreAddedAsTheyAreLoaded) {
  const std::string code =
      wide_assembly("float s = 0; for (uint k = 0; k < 24; ++k) s += x[i + k * n]; y[i] = s;");
  const std::string usual = code.substr(code.find("vaddps"));
  EXPECT_THAT(usual.substr(0, usual.rfind("vaddps")), HasSubstr("\tj")) << "no test lies between";
  EXPECT_THAT(code, Not(ContainsRegex("vmov[au]ps\t%zmm[0-9]+, -?[0-9]*\\(%rsp\\)")));
}

TEST(EmittedCode, OnlyLoopsThatMayBeLongPollForAStop) {
  const auto loop = [](const std::string& bound) {
    return dump("llvm", "for (uint k = 0; k < " + bound + "; ++k) y[i] += x[k];");
  };
  EXPECT_THAT(loop("n"), HasSubstr("load atomic"));
  EXPECT_THAT(loop("200"), Not(HasSubstr("load atomic")));
}

}  // namespace
}  // namespace heddle::cpu
