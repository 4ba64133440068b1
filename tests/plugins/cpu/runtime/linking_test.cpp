#include <cmath>

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "objects.hpp"
#include "runtime/kernel.hpp"
#include "runtime/machine.hpp"

namespace heddle::cpu {
namespace {

using testing::HasSubstr;

template <class T>
void call(const LinkedObject& object, T& scratch) {
  object.entry()(nullptr, reinterpret_cast<std::byte*>(&scratch), 0, 1, 0, 0);
}

/// Runs `operation`, which turns the `%x` of this type into `%r`, on the baseline instruction set.
double evaluate(const std::string& type, const std::string& operation, double x) {
  const bool wide = type == "double";
  const LinkedObject object(
      assemble("", fmt::format("%in = load double, ptr %scratch\n"
                               "%x = {1} double %in to {0}\n{3}\n"
                               "%out = {2} {0} %r to double\n"
                               "store double %out, ptr %scratch",
                               type, wide ? "bitcast" : "fptrunc", wide ? "bitcast" : "fpext",
                               fmt::format(fmt::runtime(operation), type))),
      Isa::scalar);
  call(object, x);
  return x;
}

TEST(Linking, OperationsWithNoInstructionFindTheirRoutines) {
  for (const std::string type : {"half", "float", "double"}) {
    SCOPED_TRACE(type);
    for (const auto& [function, expected] : {std::pair{"floor", -3},
                                             {"ceil", -2},
                                             {"trunc", -2},
                                             {"round", -3},
                                             {"roundeven", -2},
                                             {"rint", -2},
                                             {"nearbyint", -2}}) {
      EXPECT_EQ(evaluate(type, std::string("%r = call {0} @llvm.") + function + "({0} %x)", -2.5),
                expected)
          << function;
    }
    EXPECT_EQ(evaluate(type, "%r = call {0} @llvm.fma({0} %x, {0} %x, {0} %x)", 2.5), 8.75);
    EXPECT_EQ(evaluate(type, "%r = frem {0} %x, 3.0", 7.5), 1.5);
    EXPECT_EQ(evaluate(type, "%r = call {0} @llvm.ldexp({0} %x, i32 3)", 1.5), 12);
  }
}

TEST(Linking, MemoryRoutinesAndConstantsAreReachable) {
  const LinkedObject object(assemble(R"(@text = private constant [6 x i8] c"heddle")",
                                     R"(%size = zext i32 %end to i64
                                        %four = shl i64 %size, 2
                                        %all = shl i64 %size, 3
                                        call void @llvm.memset(ptr %scratch, i8 46, i64 %all, i1 0)
                                        call void @llvm.memcpy(ptr %scratch, ptr @text, i64 %four, i1 0))"),
                            Isa::scalar);
  char text[9] = {};
  call(object, text);
  EXPECT_STREQ(text, "hedd....");
}

TEST(Linking, EachInstructionSetGetsMathsOfItsOwnWidth) {
  for (const Isa isa : all_isas) {
    if (!includes(best_isa(), isa)) continue;
    const std::uint32_t lanes = register_lanes(isa);
    const std::string type = lanes == 1 ? "float" : fmt::format("<{} x float>", lanes);
    const LinkedObject object(
        assemble(fmt::format("declare {0} @heddle_maths_pow({0}, {0})", type),
                 fmt::format("%x = load {0}, ptr %scratch, align 4\n"
                             "%r = call {0} @heddle_maths_pow({0} %x, {0} %x)\n"
                             "store {0} %r, ptr %scratch, align 4",
                             type),
                 isa),
        isa);
    std::array<float, 17> values{};
    values.fill(3);
    call(object, values);
    EXPECT_EQ(std::ranges::count(values, 27), lanes) << name(isa);
  }
}

TEST(Linking, NamesAMissingSymbol) {
  const sdk::Bytes object =
      assemble("declare void @heddle_maths_gamma()", "call void @heddle_maths_gamma()");
  EXPECT_THAT(error_of([&] { LinkedObject(object, Isa::scalar); }).what(),
              HasSubstr("heddle_maths_gamma"));
}

TEST(Linking, RefusesBytesThatAreNoObject) {
  EXPECT_THAT(error_of([] { LinkedObject(sdk::Bytes(100, std::byte{1}), Isa::scalar); }).what(),
              HasSubstr("not recognized as a valid object file"));
}

TEST(KernelImage, ComesBackFromItsBytesAndNotFromAPartOfThem) {
  const sdk::Bytes code = pack({.isa = Isa::avx2,
                                .object = sdk::Bytes(3),
                                .slot_count = 4,
                                .scratch_size = 5,
                                .group_cost = 6,
                                .info = {{7, 8, 9}, 16, 10, {{"lanes", "32"}}}});
  EXPECT_EQ(pack(unpack(code)), code);
  for (std::size_t size = 0; size < code.size(); ++size) {
    EXPECT_EQ(error_of([&] { (void)unpack(std::span(code).first(size)); }).status(),
              HEDDLE_STATUS_INVALID_ARGUMENT);
  }
  EXPECT_THAT(error_of([] { (void)unpack(sdk::Bytes(200)); }).what(), HasSubstr("not compiled by"));
}

}  // namespace
}  // namespace heddle::cpu
