// Faults of one invocation, and barriers that invocations disagree on.
#include "kernels/checking/checked.hpp"
#include "kernels/on_target.hpp"

namespace heddle::test {
namespace {

HEDDLE_ON_CHECKING_TARGETS(Faults);

TEST_P(Faults, AnIndexOutOfBoundsIsNamedWithItsLengthAndFirstInvocation) {
  const auto expect = [&](const std::string& source, const char* action, const char* variable,
                          std::int64_t index, std::uint64_t length, std::uint64_t invocation,
                          std::uint64_t count) {
    const Report r = only_report(ReportKind::out_of_bounds, source);
    EXPECT_EQ(std::tuple(r.sites()[0].action(), r.variable(), r.index(), r.length(),
                         r.sites()[0].global()[0], r.count()),
              std::tuple(action, variable, index, length, invocation, count));
  };
  expect("void main() {\n y[i] = x[i + 3]; // !\n}", "reads x[256]", "x", 256, 256, 253, 3);
  expect("void main() {\n y[int(i) - 1] = 1; // !\n}", "writes y[-1]", "y", -1, 256, 0, 1);
  expect("void main() {\n atomicAdd(y[2 * i], 1); // !\n}", "updates y[256]", "y", 256, 256, 128,
         128);
  expect("void main() {\n uint unused = x[300]; // !\n}", "reads x[300]", "x", 300, 256, 0, 256);
  expect("shared uint s[60];\nvoid main() {\n s[id] = 1; // !\n}", "writes s[60]", "s", 60, 60, 60,
         16);
  // These two stay inside their variables.
  expect("shared uint t[9][8];\nvoid main() {\n t[id / 8][id % 8 + 1] = 1; // !\n}",
         "writes t[0][8]", "t", 8, 8, 7, 32);
  expect(R"(struct Item { uint keys[3]; uint count; };
            layout(binding = 0) buffer Items { uint total; Item all[]; } items;
            void main() {
              y[i] = items.all[1].keys[i % 4]; // !
            })",
         "reads items.all[1].keys[3]", "items.all.keys", 3, 3, 3, 64);
  expect(R"(layout(binding = 0) buffer Points { uint total; vec4 points[]; };
            void main() {
              y[i] = uint(points[id].z); // !
            })",
         "reads points[63]", "points", 63, 63, 63, 4);
  expect(R"(void main() {
              uint own[4];
              for (int k = 0; k <= 4; ++k)
                own[k] = x[k]; // !
              y[i] = own[i % 4];
            })",
         "writes own[4]", "own", 4, 4, 0, 256);
  expect(R"(uint pick(uint from[5], uint k) {
              return from[k]; // !
            }
            void main() { y[i] = pick(uint[](1, 2, 3, 4, 5), i / 50); })",
         "reads from[5]", "from", 5, 5, 250, 6);
  expect("void main() {\n uvec3 v = uvec3(i);\n y[i] = v[x[i] / 64]; // !\n}", "reads v[3]", "v", 3,
         3, 192, 64);
}

TEST_P(Faults, BoundsAreASlicesOwnAndHoldWhenUncheckedIsAskedFor) {
  const auto all = runtime.buffer(Words(256));
  const Kernel kernel =
      device.compile(define("void main() { y[i * i] = 7; }"),
                     KernelConfiguration().set_check(Check::on).set_bounds(Bounds::unchecked));
  const auto reports = reports_of(kernel.launch(groups(4), {{"Y", all.slice(10, 20)}}));
  ASSERT_EQ(reports.size(), 1U);
  EXPECT_EQ(reports[0].summary(), "out of bounds: index 25 of y, whose length is 20");
  EXPECT_EQ(reports[0].count(), 251U);
}

TEST_P(Faults, AnInvocationIsNamedInThreeDimensions) {
  const auto reports =
      reports_of(R"(layout(local_size_x = 3, local_size_y = 5, local_size_z = 2) in;
    void main() { if (gl_GlobalInvocationID == uvec3(4, 13, 3)) y[999] = 1; })",
                 Check::on, {2, 3, 2});
  ASSERT_EQ(reports.size(), 1U);
  EXPECT_THAT(reports[0].sites()[0].group(), testing::ElementsAre(1, 2, 1));
  EXPECT_THAT(reports[0].sites()[0].local(), testing::ElementsAre(1, 3, 1));
}

TEST_P(Faults, LinesAreThoseOfTheirOwnFilesAndDirectives) {
  const KernelDefinition hlsl("h",
                              "RWStructuredBuffer<uint> y;\n\n[numthreads(4, 1, 1)]\n"
                              "void main(uint3 t : SV_DispatchThreadID) {\n  y[t.x + 1] = 1;\n}\n",
                              "hlsl");
  auto reports = reports_of(device.compile(hlsl, KernelConfiguration().set_check(Check::on))
                                .launch(groups(1), {runtime.buffer(Words(4))}));
  ASSERT_EQ(reports.size(), 1U);
  EXPECT_EQ(std::tuple(reports[0].sites()[0].line(), reports[0].sites()[0].text()),
            std::tuple(5, "y[t.x + 1] = 1;"));
  EXPECT_EQ(reports[0].variable(), "y");

  reports = reports_of("void main() {\n#line 70 \"other.glsl\"\n\n  y[i + 1] = 1;\n}");
  ASSERT_EQ(reports.size(), 1U);
  const ReportSite& site = reports[0].sites()[0];
  EXPECT_EQ(std::tuple(site.file(), site.line(), site.text()),
            std::tuple("other.glsl", 71, "y[i + 1] = 1;"));
}

TEST_P(Faults, SharedMemoryThatNothingWroteIsFound) {
  const auto expect = [&](const std::string& source, const char* action, std::uint64_t count) {
    const Report report = only_report(ReportKind::uninitialised, source);
    EXPECT_EQ(std::tuple(report.sites()[0].action(), report.count()), std::tuple(action, count));
  };
  expect(R"(shared uint s[65];
            void main() {
              s[id] = 1; barrier();
              y[i] = s[id + 1]; // !
            })",
         "reads s[64]", 4);
  expect("shared uint sum;\nvoid main() {\n atomicAdd(sum, 1); // !\n}", "atomically updates sum",
         256);
  // An earlier workgroup's values are still there, and do not count.
  expect(R"(shared uint s[64];
            void main() {
              if (i < 200) s[id] = 1;
              barrier();
              y[i] = s[63 - id]; // !
            })",
         "reads s[63]", 56);
  expect(
      "shared uvec4 v[64];\nvoid main() { v[id].x = 1; uvec4 all = v[id]; // !\n y[i] = all.y + "
      "all.z; }",
      "reads v[0]", 256);
  expect(R"(shared uvec2 pairs[64];
            void main() {
              pairs[id].x = 1;
              y[i] = pairs[id].y; // !
            })",
         "reads pairs[0]", 256);
}

TEST_P(Faults, ABarrierThatSomeRunningInvocationsMissIsFound) {
  const auto expect = [&](const std::string& body, const char* summary, std::uint32_t missing) {
    const Report report = only_report(ReportKind::barrier, body);
    EXPECT_THAT(report.summary(), testing::HasSubstr(summary));
    EXPECT_EQ(report.sites()[1].global()[0], missing);
  };
  expect("void main() {\n if (id < 32)\n barrier(); // !\n}", "32 of 64", 32);
  expect("void main() { if (i < 250) {\n barrier(); // !\n y[i] = 1; } }", "58 of 64", 250);
  expect("void main() { for (uint k = id; k < 70; k += 64)\n barrier(); // !\n y[i] = 1; }",
         "6 of 64", 6);
  expect("void f() { if (id == 9) return;\n barrier(); // !\n}\nvoid main() { f(); y[i] = 1; }",
         "63 of 64", 9);
  expect("void main() { if (id > 59) return; if (x[i] % 2 == 0)\n barrier(); // !\n barrier(); }",
         "30 of 60", 1);
  expect("layout(local_size_x = 4) in; void main() { if (id != 2)\n barrier(); // !\n}", "3 of 4",
         2);
  expect("void main() { if (i < 64) { if (id < 5)\n barrier(); // !\n return; } y[i] = 1; }",
         "5 of 64", 5);
  EXPECT_EQ(reports_of("void main() { if (id < 9)\n barrier();\n else\n barrier(); }").size(), 2U);
}

TEST_P(Faults, DivisionByZeroIsFoundInEveryForm) {
  const Report named = only_report(ReportKind::division_by_zero,
                                   "void main() { uint d = x[i] % 100;\n y[i] = 5 / d; // !\n}");
  EXPECT_EQ(std::tuple(named.variable(), named.count()), std::tuple("d", 3));
  for (const std::string value : {"uint(7 % (int(i) - 9))", "(uvec2(1) / uvec2(1, i - 9)).x",
                                  "uint(1l / (int64_t(x[i]) - 9))", "i % (i - 9)"}) {
    const Report report =
        only_report(ReportKind::division_by_zero, "void main() {\n y[i] = " + value + "; // !\n}");
    EXPECT_EQ(report.sites()[0].global()[0], 9U);
  }
}

TEST_P(Faults, OnlyTheFirstNanIsReportedAndOnlyOnRequest) {
  for (const std::string value :
       {"sqrt(69.0 - v)", "(v - 70) / (v - 70)", "log(69.5 - v)", "normalize(vec2(v - 70, 0)).x",
        "subgroupInclusiveMul(v == 69 ? 0 : v == 70 ? 1 / (v - 70) : 1)"}) {
    const std::string source = "void main() { float v = x[i];\n float a = " + value +
                               "; // !\n float b = a * 2 + sqrt(200 - v);\n"
                               " y[i] = floatBitsToUint(b); }";
    EXPECT_EQ(only_report(ReportKind::nan, source, Check::with_nan).sites()[0].global()[0], 70U);
    EXPECT_THAT(reports_of(source), testing::IsEmpty());
  }
}

TEST_P(Faults, SoundKernelsThatLookFaultyGiveNoReport) {
  expect_clean("void main() { if (i > 0 && x[i - 1] != 0) y[i] = i < 255 ? x[i + 1] / i : 0; }");
  expect_clean("void main() { y[i] = floatBitsToUint(uintBitsToFloat(~x[i]) * 2 + 1.0 / x[0]); }");
  // Invocations that return are not waited for, whichever arm we run first.
  expect_clean("void main() { if (i >= 200) return; barrier(); y[i] = 1; }");
  expect_clean("void main() { if (id < 40) barrier(); else { y[i] = 1; return; } y[i] = 2; }");
  expect_clean("void f() { if (id > 9) return; barrier(); y[i] = 1; }\nvoid main() { f(); }");
  expect_clean("void main() { switch (0) { default: if (id > 9) break; barrier(); y[i] = 1; } }");
  expect_clean(R"(shared uint rounds;
                  void main() {
                    if (id == 0) rounds = x[3];
                    barrier();
                    for (uint k = 0; k < rounds; ++k) barrier();
                  })");
  expect_clean("shared uint s[64] = {};\nvoid main() { y[i] = s[id]; }");
  expect_clean(
      "shared uvec4 v[64];\nvoid main() { v[id].xy = uvec2(1); uvec2 a = v[id].yx; y[i] = a.x; }");
  expect_clean("shared uint q;\nvoid main() { if (id == 0) q = 1; y[i] = id == 0 ? q : 0; }");
}

}  // namespace
}  // namespace heddle::test
