#include <heddle/parallel_for.hpp>

#include "kernels/on_target.hpp"

namespace heddle::test {
namespace {

using testing::Each;
using testing::ElementsAre;

HEDDLE_ON_EVERY_TARGET(LambdaControl);

/// What `body(i, out)` leaves in each of `count` elements, which start as -1.
template <class Body>
std::vector<int> results(const Device& device, int count, const Body& body) {
  std::vector<int> values(count, -1);
  parallel_for(device, {0, count}, to_from(values), [&](auto i, auto out) { body(i, out[i]); });
  return values;
}

TEST_P(LambdaControl, OneBranchOfAChainRuns) {
  EXPECT_THAT(results(device, 5,
                      [](auto i, auto& out) {
                        Var<int> probes;
                        if_(++probes > i, [&] { out = 10; })
                            .else_if(++probes > i, [&] { out = 20; })
                            .else_if(i > 1 && ++probes > i, [&] { out = 30; })
                            .else_([&] { if_(i == 4, [&] { out = 40; }); });
                        out += probes;
                      }),
              ElementsAre(11, 22, 33, 2, 43));
}

TEST_P(LambdaControl, LoopsBreakContinueAndReturnAsInCpp) {
  std::vector<int> wanted(70, -1);
  for (int i = 0; i < 70; ++i) {
    [&] {
      int sum = 0;
      for (int k = i; k > -3; k -= 2) {
        if (k % 3 == 0) continue;
        int n = k < 1 ? 1 : k;
        while (n != 1) {
          n = n % 2 == 0 ? n / 2 : 3 * n + 1;
          if (n > 100) break;
          ++sum;
        }
        if (sum > 200) return;
      }
      wanted[i] = sum;
    }();
  }
  const auto collatz_step = [](auto n) { return select(n % 2 == 0, n / 2, 3 * n + 1); };
  EXPECT_EQ(results(device, 70,
                    [&](auto i, auto& out) {
                      Var sum = 0;
                      for_(i, -3, -2, [&](auto k) {
                        if_(k % 3 == 0, continue_);
                        auto n = max(k, 1);
                        while_([&] { return n != 1; },
                               [&] {
                                 n = collatz_step(n);
                                 if_(n > 100, break_);
                                 ++sum;
                               });
                        if_(sum > 200, return_);
                      });
                      out = sum;
                    }),
            wanted);
  EXPECT_THAT(wanted, testing::Contains(-1));
}

TEST_P(LambdaControl, ALoopsBoundsAreFixedAndItsStepMayGoEitherWay) {
  EXPECT_THAT(results(device, 2,
                      [](auto i, auto& out) {
                        auto step = 4 * i - 2;
                        auto end = 3 * step;
                        out = 0;
                        for_(0, end, step, [&](auto k) {
                          out = 10 * out + abs(k) + 1;
                          k = 99, step = 1, end = 0;
                        });
                      }),
              Each(135));
}

TEST_P(LambdaControl, ALocalInALoopStartsAfreshOnEachPass) {
  EXPECT_THAT(results(device, 3,
                      [](auto i, auto& out) {
                        out = 0;
                        for_(0, i + 2, [&](auto k) {
                          Var<int> plain;
                          Var<std::array<int, 4>> cells;
                          Var<Vec<int, 2>> pair;
                          ++plain, ++cells[k & 1], ++pair.y;
                          out += plain + cells[0] + cells[1] + pair.y;
                        });
                      }),
              ElementsAre(6, 9, 12));
}

TEST_P(LambdaControl, CopiesAndReferencesMeanWhatTheyDoInCpp) {
  std::vector values{1, 2, 3, 4, 5, 6};
  parallel_for(device, {0, 1}, to_from(values), [](auto i, auto a) {
    auto copy = a[0];
    auto& reference = a[i + 1];
    i += 2;
    a[0] = 10, copy += 100, reference += 20;
    std::swap(a[2], a[3]);
    auto first = a[4] + 0, second = first;
    std::swap(first, copy);
    a[4] = first, a[5] = copy + second + i;
  });
  EXPECT_THAT(values, ElementsAre(10, 22, 4, 3, 101, 12));
}

TEST_P(LambdaControl, TheRightSideIsReadFirstAndAGuardedIndexMayBeOutOfRange) {
  std::vector values{9, 9, 9, 9};
  parallel_for(device, {0, 1}, to_from(values), [](auto i, auto a) {
    a[i++] = i;
    a[i++] += i;
    const Var<std::array<int, 2>> pair;
    if_(i > 5, [&] { a[-1] = pair[2]; });
  });
  EXPECT_THAT(values, ElementsAre(0, 10, 9, 9));
}

TEST_P(LambdaControl, LocalArraysTakeAnyIndexAndCapturedTables) {
  const std::array<std::array<int, 3>, 2> table{{{5, 0, 7}, {1, 2, 3}}};
  EXPECT_THAT(results(device, 3,
                      [&](auto i, auto& out) {
                        Var rows = table;
                        const auto before = rows;
                        rows[0] = rows[1];
                        rows[1][i] = 9;
                        out = before[0][i] * 100 + rows[0][i] * 10 + rows[1][rows[0].size() - 1];
                      }),
              ElementsAre(513, 23, 739));
}

TEST_P(LambdaControl, TheRightOfAndOrOrRunsOnlyIfItIsNeeded) {
  std::vector<int> calls(2);
  std::vector<int> both(8);
  parallel_for(device, {0, 8}, to_from(calls), from(both), [](auto i, auto count, auto out) {
    const auto small = i < 3;
    const auto counted = [&](int slot) { return atomic_add(count[slot], 1) >= 0; };
    out[i] = (small && counted(0)) + 2 * (small || counted(1)) + 4 * (true && small);
  });
  EXPECT_THAT(calls, ElementsAre(3, 5));
  EXPECT_THAT(both, ElementsAre(7, 7, 7, 2, 2, 2, 2, 2));
}

TEST_P(LambdaControl, AGuardedLoadIsInsideItsGuard) {
  std::string source;
  const std::vector values{1, -1};
  std::vector<int> positive(4);
  parallel_for(Loop(device).set_source_sink([&](std::string_view glsl) { source = glsl; }), {0, 4},
               to(values), from(positive), 2,
               [](auto i, auto a, auto out, auto n) { out[i] = i < n && a[i] > 0; });
  EXPECT_THAT(positive, ElementsAre(1, 0, 0, 0));
  EXPECT_THAT(source, testing::HasSubstr("  if (v2) {\n    v2 = 0 < b0[v1];\n  }\n"));
}

}  // namespace
}  // namespace heddle::test
