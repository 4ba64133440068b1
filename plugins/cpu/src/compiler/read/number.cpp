#include "compiler/read/number.hpp"

#include <limits>

namespace heddle::cpu::reader {

using ir::Op;

Numbers reinterpret(const Numbers& parts, ir::Type type) {
  const std::size_t from = bits(parts[0].type());
  const std::size_t to = bits(type);
  const ir::Type integer = ir::integer_type(bits(type));
  return tabulate(parts.size() * from / to, [&](std::size_t i) {
    const std::size_t first = i * to / from;
    const Number source = parts[first].as_integer();
    Number result = (source >> source.bits(i * to % from)).resize(integer);
    for (std::size_t next = 1; next < to / from; ++next) {
      result = result | parts[first + next].as_integer().resize(integer)
                            << result.bits(next * from);
    }
    return result.bitcast(type);
  });
}

Number low_bits(Number count) {
  const Number ones = count.bits(all_ones(count.type()));
  return count.apply(Op::ult, count.bits(bits(count.type()))).choose(~(ones << count), ones);
}

Number lowest_bit(Number x) {
  return x.equals(x.bits(0)).choose(~x.bits(0), x.apply(Op::trailing_zeros));
}

Number highest_bit(Number x) { return x.bits(bits(x.type()) - 1) - x.apply(Op::leading_zeros); }

Number with_sign_of(Number x, Number magnitude) {
  const Number pattern = x.as_integer();
  return ((pattern & pattern.bits(sign_bit(x.type()))) | magnitude.as_integer()).bitcast(x.type());
}

Number is_infinite(Number x) {
  return x.apply(Op::fabs).equals(x.real(std::numeric_limits<double>::infinity()));
}

Number saturating_sum(Number x, Number y, bool is_signed) {
  const Number sum = x + y;
  const Number zero = x.bits(0);
  if (!is_signed) return sum.apply(Op::ult, x).choose(~zero, sum);
  const Number lowest = x.bits(sign_bit(x.type()));
  return (((sum ^ x) & (sum ^ y)) < zero).choose((x < zero).choose(lowest, ~lowest), sum);
}

Number pick(const Numbers& vector, Number index) {
  Number result = vector[0].bits(0);
  for (std::size_t i = 0; i < vector.size(); ++i) {
    result = index.equals(index.bits(i)).choose(vector[i], result);
  }
  return result;
}

Number dot(const Numbers& x, const Numbers& y) {
  Number sum = x[0] * y[0];
  for (std::size_t i = 1; i < x.size(); ++i) sum = sum + x[i] * y[i];
  return sum;
}

}  // namespace heddle::cpu::reader
