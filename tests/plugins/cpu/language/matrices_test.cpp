#include <algorithm>

#include <fmt/core.h>

#include "language.hpp"

namespace heddle::test {
namespace {

using Matrices = Language;
HEDDLE_ON_EVERY_STRATEGY(Matrices);

/// Small enough for every product to be exact, and with no symmetry.
Words entries() {
  Words values;
  for (std::uint32_t i = 0; i < 32; ++i) values.push_back((i * i * i + 2 * i + i / 5 + 1) % 7);
  return values;
}

/// Declares a matrix with the entries from `x[first]` on.
std::string read_matrix(const std::string& name, unsigned columns, unsigned rows, unsigned first) {
  return fmt::format(R"(mat{1}x{2} {0};
    for (int c = 0; c < {1}; ++c) for (int r = 0; r < {2}; ++r) {0}[c][r] = x[{3} + c * {2} + r];
    )",
                     name, columns, rows, first);
}

constexpr const char* writer = R"(
  uint at = 0;
  #define PUT(v) for (int r = 0; r < (v).length(); ++r) y[at++] = uint(int(round((v)[r])));
  #define PUT_ALL(m) for (int c = 0; c < (m).length(); ++c) PUT((m)[c])
  void main() {)";

TEST_P(Matrices, ProductsAndTransposesHoldForOblongShapes) {
  const Words x = entries();
  for (const auto [rows, inner, columns] : {std::array{2U, 3U, 4U}, {4, 2, 3}, {3, 4, 2}}) {
    const auto a = [&](unsigned c, unsigned r) { return x[c * rows + r]; };
    const auto b = [&](unsigned c, unsigned r) { return x[16 + c * inner + r]; };
    Words expected;
    const auto put = [&](unsigned count, unsigned height, auto entry) {
      for (unsigned i = 0; i < count * height; ++i)
        expected.push_back(entry(i / height, i % height));
    };
    const auto product = [&](unsigned c, unsigned r) {
      std::uint32_t sum = 0;
      for (unsigned k = 0; k < inner; ++k) sum += a(k, r) * b(c, k);
      return sum;
    };
    put(columns, rows, product);
    put(1, rows, [&](unsigned, unsigned r) { return product(1, r); });
    put(1, columns, [&](unsigned, unsigned c) { return product(c, 1); });
    put(rows, inner, [&](unsigned c, unsigned r) { return 3 * a(r, c); });
    put(inner, rows, [&](unsigned c, unsigned r) { return a(0, r) * b(0, c); });
    expect_words(
        writer + read_matrix("a", inner, rows, 0) + read_matrix("b", columns, inner, 16) + R"(
        PUT_ALL(a * b) PUT(a * b[1]) PUT(transpose(a)[1] * b) PUT_ALL(transpose(a) * 3.0)
        PUT_ALL(outerProduct(a[0], b[0]))
      })",
        x, expected);
  }
}

TEST_P(Matrices, DeterminantsAndInversesHoldForEveryOrder) {
  const Words x = entries();
  for (const unsigned order : {2, 3, 4}) {
    int determinant = 0;
    Words permutation = counting(order);
    do {
      int term = 1;
      for (unsigned c = 0; c < order; ++c) {
        term *= static_cast<int>(x[c * order + permutation[c]]);
        for (unsigned before = 0; before < c; ++before) {
          if (permutation[before] > permutation[c]) term = -term;
        }
      }
      determinant += term;
    } while (std::ranges::next_permutation(permutation).found);
    ASSERT_NE(determinant, 0);

    Words expected{static_cast<std::uint32_t>(determinant)};
    for (unsigned i = 0; i < 2 * order * order; ++i) {
      expected.push_back(i % order == i / order % order ? 1000 : 0);
    }
    expect_words(writer + read_matrix("m", order, order, 0) +
                     fmt::format(R"(
        y[at++] = uint(int(determinant(m)));
        PUT_ALL(inverse(m) * m * 1000.0) PUT_ALL(m * inverse(dmat{}(m)) * 1000.0)
      }})",
                                 order),
                 x, expected);
  }
}

TEST_P(Matrices, EveryLayoutPutsEachEntryInItsPlace) {
  struct Case {
    const char* qualifiers;
    unsigned start, array, column, row;  // In floats.
  };
  for (const Case& layout :
       {Case{"std140, column_major", 4, 8, 4, 1}, Case{"std140, row_major", 4, 12, 1, 4},
        Case{"std430, column_major", 4, 8, 4, 1}, Case{"std430, row_major", 2, 6, 1, 2},
        Case{"scalar, column_major", 1, 6, 3, 1}, Case{"scalar, row_major", 1, 6, 1, 2}}) {
    SCOPED_TRACE(layout.qualifiers);
    const auto place = [&](unsigned m, unsigned c, unsigned r) {
      return layout.start + m * layout.array + c * layout.column + r * layout.row;
    };
    std::vector<float> input(64);
    for (std::size_t i = 0; i < input.size(); ++i) input[i] = float(i + 1);
    std::vector<float> expected(input.size());
    for (unsigned c = 0; c < 2; ++c) {
      for (unsigned r = 0; r < 3; ++r) {
        expected[place(0, c, r)] = input[place(1, c, r)];
        expected[place(1, c, r)] = input[place(2, 1 - c, r)];
        expected[place(2, c, r)] = input[place(0, c, 2 - r)];
      }
    }
    const std::string source = fmt::format(R"(
      layout(local_size_x = 6) in;
      layout(binding = 0, {0}) readonly buffer A {{ float before; mat2x3 m[3]; }} a;
      layout(binding = 1, {0}) buffer B {{ float before; mat2x3 m[3]; }} b;
      void main() {{
        uint c = gl_LocalInvocationIndex / 3, r = gl_LocalInvocationIndex % 3;
        if (c + r == 0) b.m[0] = a.m[1];
        if (r == 0) b.m[1][c] = a.m[2][1 - c];
        b.m[2][c][r] = a.m[0][c][2 - r];
      }})",
                                           layout.qualifiers);
    for (const Kernel& kernel : both_forms(source)) {
      EXPECT_EQ(run<float>(kernel, input, input.size()), expected) << kernel.name();
    }
  }
}

}  // namespace
}  // namespace heddle::test
