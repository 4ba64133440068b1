#pragma once

#include <cmath>

#include "bench/workloads/workload.hpp"

namespace heddle::bench {

/// A sum in double precision, with the classic bound on the error of adding the same terms as
/// floats in any order.
class Sum {
 public:
  void add(double term) {
    total_ += term;
    magnitude_ += std::abs(term);
    ++terms_;
  }

  /// `each` is the number of roundings that go into one term.
  [[nodiscard]] Interval result(int each) const {
    return around(total_, (terms_ - 1 + each) * rounding * magnitude_);
  }

 private:
  double total_ = 0;
  double magnitude_ = 0;
  int terms_ = 0;
};

}  // namespace heddle::bench
