#include "kernels/checking/checked.hpp"
#include "kernels/on_target.hpp"

namespace heddle::test {
namespace {

HEDDLE_ON_CHECKING_TARGETS(Races);

TEST_P(Races, OnSharedMemoryNameBothAccesses) {
  const auto expect = [&](const std::string& body) {
    const Report report =
        only_report(ReportKind::race, "shared uint s[64];\nvoid main() {\n" + body + "\n}");
    EXPECT_EQ(std::tuple(report.variable(), report.length()), std::tuple("s", 64));
    const std::string element = "s[" + std::to_string(report.index().value_or(-1)) + "]";
    for (const ReportSite& site : report.sites()) {
      EXPECT_THAT(site.action(), testing::EndsWith(element));
    }
    EXPECT_NE(report.sites().at(0).local(), report.sites().at(1).local());
  };
  const std::string filled = "s[id] = 0; barrier();\n";
  expect("s[id] = x[i]; // !\n y[i] = s[63 - id]; // !");
  // Lanes run in step here, so the result is right by luck.
  expect("s[id] = x[i]; // !\n y[i] = s[id ^ 1]; // !");
  expect("s[id] = x[i]; // !\n memoryBarrierShared();\n y[i] = s[id ^ 1]; // !");
  expect("s[id] = x[i]; // !\n subgroupBarrier();\n y[i] = s[id ^ 32]; // !");
  expect("s[id] = 1; // !\n if (id == 0) { subgroupBarrier();\n y[i] = s[1]; // !\n}");
  expect("s[id] = 1; // !\n memoryBarrierShared();\n y[atomicAdd(x[0], 1)] = s[id / 2]; // !");
  expect("s[id / 2] = id; // !");
  expect(filled + "y[i] = s[(id + 1) % 64]; // !\n s[id] = 1; // !");
  // The writer is also the last reader.
  expect(filled + "y[i] = s[0]; // !\n if (id == 63) s[0] = 1; // !");
  expect(filled + "y[i] = s[0]; // !\n subgroupBarrier();\n if (id == 63) s[0] = 1; // !");
  expect("s[id] = 0; // !\n atomicAdd(s[x[i] % 4], 1); // !");
  expect(filled + "atomicAdd(s[0], 1); // !\n if (id == 63) y[i] = s[0]; // !");
  expect(filled + "if (id == 0) atomicMax(s[0], 1); // !\n y[i] = s[0]; // !");
  expect(
      "for (uint k = 0; k < x[2]; ++k) {\n s[id] = k; // !\n barrier();\n y[i] += s[63 - id]; // "
      "!\n}");
}

TEST_P(Races, OnBuffersAreFoundWithinAndBetweenWorkgroups) {
  const auto expect = [&](const std::string& body, const char* where) {
    const Report report = only_report(ReportKind::race, body);
    EXPECT_THAT(report.summary(), testing::EndsWith(where));
    EXPECT_NE(report.sites().at(0).global(), report.sites().at(1).global());
  };
  const char* const within = "within a workgroup";
  const char* const between = "between workgroups";
  expect("void main() {\n y[i / 2] = i; // !\n}", within);
  expect("void main() {\n uint v = x[i ^ 1]; // !\n x[i] = v; // !\n}", within);
  expect("void main() {\n y[id] = i; // !\n}", between);
  expect("void main() {\n if (id == 0) y[0] += 1; // !\n}", between);
  expect(
      "void main() {\n y[i] = 1; // !\n memoryBarrierBuffer(); barrier();\n x[i] = y[255 - i]; // "
      "!\n}",
      between);
  expect("void main() {\n if (i == 0) y[0] = 0; // !\n barrier();\n atomicAdd(y[0], 1); // !\n}",
         between);
  expect("void main() {\n atomicAdd(y[0], 1); // !\n barrier();\n x[i] = y[0]; // !\n}", between);
  // Neither a qualifier nor a fence that signals nothing makes workgroups wait for each other.
  for (const std::string qualifier : {"coherent", "volatile"}) {
    expect("layout(binding = 1) " + qualifier + R"( buffer Field { uint p[]; };
           void main() {
             for (int k = 0; k < 4; ++k) {
               uint t = p[(i + 1) % 256]; // !
               memoryBarrierBuffer(); barrier();
               p[i] = t + 1; // !
               memoryBarrierBuffer(); barrier();
             }
           })",
           between);
  }
  expect(
      "void main() { if (id == 0 && atomicAdd(x[0], 1) < 9) {\n y[0] += 1; // !\n "
      "memoryBarrierBuffer(); } }",
      between);
  // The last workgroup to finish reads what the others wrote, but no fence publishes it.
  expect(R"(void main() {
              if (id != 0) return;
              y[gl_WorkGroupID.x] = 1; // !
              if (atomicAdd(x[0], 1) == 3)
                for (int k = 0; k < 4; ++k) x[1] += y[k]; // !
            })",
         between);
  expect(R"(layout(binding = 1) buffer Bytes { uint8_t bytes[]; };
            void main() {
              if (i == 5) y[1] = 1; // !
              bytes[i] = uint8_t(1); // !
            })",
         within);
}

TEST_P(Races, OneBufferBoundTwiceIsOneMemory) {
  const auto all = runtime.buffer(Words(600));
  const Kernel kernel = device.compile(define("void main() { y[i] = x[i]; }"),
                                       KernelConfiguration().set_check(Check::on));
  const auto run = [&](std::size_t shift) {
    return reports_of(
        kernel.launch(groups(4), {{"X", all.slice(0, 256)}, {"Y", all.slice(shift, 256)}}));
  };
  EXPECT_THAT(run(0), testing::IsEmpty());
  EXPECT_THAT(run(256), testing::IsEmpty());
  const auto reports = run(255);
  ASSERT_EQ(reports.size(), 1U);
  EXPECT_EQ(reports[0].sites()[0].action(), "reads x[255]");
  EXPECT_EQ(reports[0].sites()[1].action(), "writes y[0]");
}

TEST_P(Races, OnePairIsFoundAmongManyThreadsAndBarriers) {
  const auto reports =
      reports_of("void main() { if (i == 7 || i == 299999) y[3] = i; }", Check::on, {5000, 1, 1});
  ASSERT_EQ(reports.size(), 1U);
  EXPECT_EQ(reports[0].count(), 1U);
  EXPECT_EQ(reports[0].sites()[0].global()[0], 299999U);
  EXPECT_EQ(reports[0].sites()[1].global()[0], 7U);
  only_report(ReportKind::race, R"(layout(local_size_x = 2) in; shared uint s;
    void main() {
      for (uint k = 0; k < 70000; ++k) { if (id == k % 2) s = k; barrier(); }
      s = id; // !
    })");
}

TEST_P(Races, AccessesThatAreOrderedOrCannotConflictGiveNoReport) {
  expect_clean("void main() { y[i] = x[0] + x[i]; y[i] *= 2; }");
  expect_clean("void main() { y[i] = 1; memoryBarrierBuffer(); barrier(); x[i] = y[i ^ 63]; }");
  expect_clean("void main() { atomicAdd(y[i % 3], 1); atomicMax(y[0], i); }");
  expect_clean(
      "void main() { y[1 + atomicAdd(y[0], 1) % 255] += 0; }"
      "layout(local_size_x = 60) in;");
  expect_clean(R"(layout(binding = 1) buffer Bytes { uint8_t bytes[]; };
                  shared uint16_t halves[64];
                  void main() { halves[id] = uint16_t(i); barrier(); bytes[i] = uint8_t(halves[id ^ 1]); })");
  expect_clean(R"(layout(binding = 1) buffer Vectors { uvec4 v[]; };
                  void main() { v[i / 4][i % 4] = i; })");
  expect_clean(R"(shared uint s[64];
                  void main() {
                    s[id] = x[i];
                    for (uint step = 16; step > 0; step /= 2) {
                      subgroupBarrier();
                      if (gl_SubgroupInvocationID < step) s[id] += s[id + step];
                    }
                    barrier();
                    y[i] = s[0] + s[32];
                  })");
  expect_clean(R"(void main() {
                    uint old = y[0], seen;
                    while ((seen = atomicCompSwap(y[0], old, old + 1)) != old) old = seen;
                  })");
  expect_clean(R"(struct Body { uint place, speed; };
                  layout(binding = 1) buffer Bodies { Body bodies[]; };
                  void main() { if (i < 128) { Body other = bodies[127 - i]; bodies[i].speed = other.place; } })");
  expect_clean(R"(shared uint flag;
                  void main() { atomicExchange(flag, 1); barrier(); y[i] = flag; })");
}

TEST_P(Races, FencesAndFlagsOrderWorkgroups) {
  expect_clean(R"(shared bool is_last;
                  void main() {
                    y[i] = i;
                    memoryBarrierBuffer(); barrier();
                    if (id == 0) is_last = atomicAdd(x[0], 1) == 3;
                    barrier();
                    if (is_last) x[1 + id] = y[id] + y[id + 64] + y[id + 128] + y[id + 192];
                  })");
  expect_clean(R"(void main() {
                    if (id != 0) return;
                    while (atomicCompSwap(x[0], 0, 1) != 0) {}
                    memoryBarrierBuffer();
                    y[0] += 1;
                    memoryBarrierBuffer();
                    atomicExchange(x[0], 0);
                  })");
  expect_clean(R"(layout(binding = 1) coherent buffer Chain { uint ready[4], sums[4]; };
                  void main() {
                    uint g = gl_WorkGroupID.x, before = 0;
                    if (id != 0) return;
                    if (g > 0) { while (ready[g - 1] == 0) {} before = sums[g - 1]; }
                    sums[g] = before + 1;
                    memoryBarrierBuffer();
                    ready[g] = 1;
                  })");
  expect_clean(R"(shared uint s[64], done;
                  void main() {
                    if (id == 0) done = 0;
                    barrier();
                    s[id] = i;
                    if (atomicAdd(done, 1, gl_ScopeWorkgroup, gl_StorageSemanticsShared,
                                  gl_SemanticsAcquireRelease) == 63) y[i] = s[0] + s[40];
                  })");
}

}  // namespace
}  // namespace heddle::test
