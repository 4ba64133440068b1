#include <cmath>

#include "compiler/read/glsl.hpp"

namespace heddle::cpu::reader {
namespace {

using ir::Op;

Number length(const Numbers& x) {
  return x.size() == 1 ? x[0].apply(Op::fabs) : dot(x, x).apply(Op::sqrt);
}

Numbers normalise(const Numbers& x) {
  if (x.size() == 1) return {x[0] / length(x)};
  const Number factor = dot(x, x).apply(Op::inverse_sqrt);
  return tabulate(x.size(), [&](std::size_t i) { return x[i] * factor; });
}

Numbers refract(const Numbers& incident, const Numbers& normal, Number ratio) {
  const Number cosine = dot(normal, incident);
  const Number one = cosine.real(1);
  const Number zero = cosine.real(0);
  const Number eta = ratio.convert(Op::fconvert, cosine.type());
  const Number k = one - eta * eta * (one - cosine * cosine);
  const Number along_normal = eta * cosine + k.apply(Op::sqrt);
  return tabulate(normal.size(), [&](std::size_t i) {
    return (k < zero).choose(zero, eta * incident[i] - along_normal * normal[i]);
  });
}

std::size_t order_of(const Numbers& matrix) {
  return static_cast<std::size_t>(std::lround(std::sqrt(matrix.size())));
}

Number determinant(const Numbers& matrix);

/// The builder merges the smaller determinants that cofactors have in common.
Number cofactor(const Numbers& matrix, std::size_t column, std::size_t row) {
  const std::size_t order = order_of(matrix);
  Numbers minor;
  for (std::size_t i = 0; i < matrix.size(); ++i) {
    if (i / order != column && i % order != row) minor.push_back(matrix[i]);
  }
  return (column + row) % 2 == 0 ? determinant(minor) : -determinant(minor);
}

Number determinant(const Numbers& matrix) {
  if (matrix.size() == 1) return matrix[0];
  return dot(tabulate(order_of(matrix), [&](std::size_t row) { return matrix[row]; }),
             tabulate(order_of(matrix), [&](std::size_t row) { return cofactor(matrix, 0, row); }));
}

Numbers inverse(const Numbers& matrix) {
  const std::size_t order = order_of(matrix);
  const Number factor = matrix[0].real(1) / determinant(matrix);
  return tabulate(matrix.size(),
                  [&](std::size_t i) { return cofactor(matrix, i % order, i / order) * factor; });
}

double largest(ir::Type field, bool is_signed) {
  return static_cast<double>(all_ones(field) >> (is_signed ? 1 : 0));
}

Numbers pack_normalised(Numbers parts, ir::Type field, bool is_signed) {
  for (Number& x : parts) {
    const Number unit = x.apply(Op::fmax, x.real(is_signed ? -1 : 0)).apply(Op::fmin, x.real(1));
    const Number rounded = (unit * x.real(largest(field, is_signed))).apply(Op::round_even);
    x = rounded.convert(Op::f_to_s, ir::Type::i32).resize(field);
  }
  return reinterpret(parts, ir::Type::i32);
}

Numbers unpack_normalised(const Numbers& word, ir::Type field, bool is_signed) {
  Numbers parts = reinterpret(word, field);
  for (Number& x : parts) {
    x = x.resize(ir::Type::i32, is_signed ? Op::sext : Op::zext).convert(Op::s_to_f, ir::Type::f32);
    // The reciprocal is in two parts, the first so short that its product is exact. That gives the
    // quotient of every value, with or without fusing.
    const double reciprocal = 1 / largest(field, is_signed);
    const int places = 23 - static_cast<int>(bits(field)) - std::ilogb(reciprocal);
    const double high = std::ldexp(std::floor(std::ldexp(reciprocal, places)), -places);
    x = Number(x.builder(), x.builder().make(Op::fma, x.type(),
                                             {x, x.real(high), x * x.real(reciprocal - high)}));
    if (is_signed) x = x.apply(Op::fmax, x.real(-1));
  }
  return parts;
}

Numbers converted(Numbers values, ir::Type type) {
  for (Number& value : values) value = value.convert(Op::fconvert, type);
  return values;
}

Numbers geometry(GLSLstd450 function, const std::vector<Numbers>& a) {
  const Numbers& x = a[0];
  switch (function) {
    case GLSLstd450Length: return {length(x)};
    case GLSLstd450Distance:
      return {length(tabulate(x.size(), [&](std::size_t i) { return x[i] - a[1][i]; }))};
    case GLSLstd450Cross:
      return tabulate(3, [&](std::size_t i) {
        return x[(i + 1) % 3] * a[1][(i + 2) % 3] - a[1][(i + 1) % 3] * x[(i + 2) % 3];
      });
    case GLSLstd450Normalize: return normalise(x);
    case GLSLstd450FaceForward: {
      const Number faces = dot(a[2], a[1]) < x[0].real(0);
      return tabulate(x.size(), [&](std::size_t i) { return faces.choose(x[i], -x[i]); });
    }
    case GLSLstd450Reflect: {
      const Number twice = x[0].real(2) * dot(a[1], x);
      return tabulate(x.size(), [&](std::size_t i) { return x[i] - twice * a[1][i]; });
    }
    case GLSLstd450Refract: return refract(x, a[1], a[2][0]);
    case GLSLstd450Determinant: return {determinant(x)};
    case GLSLstd450MatrixInverse: return inverse(x);
    default: return {};
  }
}

}  // namespace

Numbers glsl_geometry(GLSLstd450 function, const std::vector<Numbers>& arguments) {
  if (arguments[0][0].type() != ir::Type::f16) return geometry(function, arguments);
  // The square of a half overflows from 256 on.
  std::vector<Numbers> widened;
  for (const Numbers& argument : arguments) widened.push_back(converted(argument, ir::Type::f32));
  return converted(geometry(function, widened), ir::Type::f16);
}

Numbers glsl_packing(GLSLstd450 function, const Numbers& x) {
  using enum ir::Type;
  switch (function) {
    case GLSLstd450PackSnorm4x8: return pack_normalised(x, i8, true);
    case GLSLstd450PackUnorm4x8: return pack_normalised(x, i8, false);
    case GLSLstd450PackSnorm2x16: return pack_normalised(x, i16, true);
    case GLSLstd450PackUnorm2x16: return pack_normalised(x, i16, false);
    case GLSLstd450PackHalf2x16: return reinterpret(converted(x, f16), i32);
    case GLSLstd450PackDouble2x32: return reinterpret(x, f64);
    case GLSLstd450UnpackSnorm4x8: return unpack_normalised(x, i8, true);
    case GLSLstd450UnpackUnorm4x8: return unpack_normalised(x, i8, false);
    case GLSLstd450UnpackSnorm2x16: return unpack_normalised(x, i16, true);
    case GLSLstd450UnpackUnorm2x16: return unpack_normalised(x, i16, false);
    case GLSLstd450UnpackHalf2x16: return converted(reinterpret(x, f16), f32);
    case GLSLstd450UnpackDouble2x32: return reinterpret(x, i32);
    default: return {};
  }
}

}  // namespace heddle::cpu::reader
