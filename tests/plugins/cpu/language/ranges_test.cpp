// Loops over a range that the input gives, which may be tested against the bounds only once.
#include <fmt/core.h>

#include "language.hpp"

namespace heddle::test {
namespace {

using Word = std::uint32_t;
constexpr Word guard = 1'000'000;

/// The length of `x`, and the range. `y` is one shorter.
const std::vector<std::array<Word, 3>> tasks{
    {20, 0, 0},   {20, 5, 2},   {20, 0, 9},     {20, 0, 10},        {20, 3, 11},
    {20, 3, 19},  {20, 3, 20},  {20, 3, 21},    {20, 19, 22},       {20, 20, 21},
    {20, 21, 24}, {20, -3U, 4}, {20, -3U, -1U}, {20'000, 1, 19'000}};

/// A loop's variables in C++. `x(k)` stands for `x[k]`, and `y(k, v)` for `y[k] = v`.
struct Model {
  Word start, end;
  Words& xs;
  Words& ys;
  Word sum = 0;

  [[nodiscard]] Word x(std::uint64_t k) const { return k < xs.size() ? xs[k] : 0; }
  void y(Word k, Word value) const {
    if (k < ys.size()) ys[k] = value;
  }
};

class Ranges : public Language {
 protected:
  /// The buffers are slices, so that an access past their ends would show.
  void check(const std::string& loop, const std::function<void(Model&)>& run_model) {
    SCOPED_TRACE(loop);
    const auto kernels = both_forms(fmt::format(R"(
      layout(local_size_x = 1) in;
      layout(binding = 0) readonly buffer X {{ uint x[]; }};
      layout(binding = 0) readonly buffer Pairs {{ uint header; uvec2 pairs[]; }};
      layout(binding = 1) writeonly buffer Y {{ uint y[]; }};
      layout(binding = 2) buffer Task {{ uint start, end, sum; }} task;
      void main() {{
        uint start = task.start + gl_GlobalInvocationID.x, end = task.end, sum = 0;
        {}
        // The optimiser would drop a buffer that was not used.
        task.sum = sum + x[0] + pairs[0].x;
        y[0] = sum;
      }})",
                                                loop));
    for (const auto& [length, start, end] : tasks) {
      Words xs = counting(length, 1), ys(length - 1, guard);
      Model model{start, end, xs, ys};
      run_model(model);
      model.y(0, model.sum);
      ys.resize(length + 64, guard);
      for (const Kernel& kernel : kernels) {
        const auto x = runtime.buffer(counting(length + 64, 1));
        const auto y = runtime.buffer(Words(ys.size(), guard));
        const auto task = runtime.buffer(Words{start, end, 0});
        kernel.launch(groups(1), {x.slice(0, length), y.slice(0, length - 1), task});
        EXPECT_EQ(task.read()[2], model.sum + xs[0] + xs[2]) << start << " to " << end;
        EXPECT_EQ(y.read(), ys) << start << " to " << end;
      }
    }
  }
};
HEDDLE_ON_EVERY_STRATEGY(Ranges);

TEST_P(Ranges, EachBufferKeepsItsOwnBounds) {
  check("for (uint k = start; k < end; ++k) y[k] = sum += x[k];", [](Model& m) {
    for (Word k = m.start; k < m.end; ++k) m.y(k, m.sum += m.x(k));
  });
  check("for (uint k = start; k < end; ++k) sum += pairs[k].y;", [](Model& m) {
    for (Word k = m.start; k < m.end; ++k) m.sum += m.x(2ULL * k + 3);
  });
}

TEST_P(Ranges, ANegativeIndexIsOutside) {
  check("for (int k = int(start); k < int(end); ++k) sum += x[k] + 1;", [](Model& m) {
    for (auto k = static_cast<int>(m.start); k < static_cast<int>(m.end); ++k) {
      m.sum += m.x(static_cast<Word>(k)) + 1;
    }
  });
}

TEST_P(Ranges, AnIndexThatWrapsOrFallsIsTestedOnEachPass) {
  check("for (uint k = start; k < end; ++k) sum += x[k] + x[k - 4] + x[22 - k];", [](Model& m) {
    for (Word k = m.start; k < m.end; ++k) m.sum += m.x(k) + m.x(k - 4) + m.x(22 - k);
  });
}

TEST_P(Ranges, AnAccessBeforeTheExitReachesTheEndItself) {
  check("for (uint k = start;; ++k) { sum += x[k]; if (k >= end) break; sum += x[k] * 3; }",
        [](Model& m) {
          for (Word k = m.start;; ++k) {
            m.sum += m.x(k);
            if (k >= m.end) break;
            m.sum += m.x(k) * 3;
          }
        });
}

TEST_P(Ranges, AnAccessKeepsATestThatItSharesWithOneOutsideTheLoop) {
  check("y[start] = 7; for (uint k = start; k < end; ++k) y[start] = sum += x[k]; y[start] = sum;",
        [](Model& m) {
          for (Word k = m.start; k < m.end; ++k) m.sum += m.x(k);
          m.y(m.start, m.sum);
        });
}

TEST_P(Ranges, AUniformResultOutlivesABarrierThoughInvocationsTestDifferentPlaces) {
  expect_words(R"(
    layout(local_size_x = 4) in;
    shared uint others[4];
    void main() {
      uint total = 0, mine = 0;
      for (uint k = 0; k < x[4]; ++k) {
        total += x[k];
        mine += x[k] * x[I];
      }
      others[3 - I] = mine;
      barrier();
      y[I] = others[I] + total;
    })",
               counting(8, 1), {75, 60, 45, 30});
}

}  // namespace
}  // namespace heddle::test
