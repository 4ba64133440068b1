#include <heddle/parallel_for.hpp>

#include "kernels/on_target.hpp"

namespace sample {

struct Point {
  float x, y, z;
};

/// Its members' names are GLSL's keywords, and its padding is not what std430 would give.
struct Body {
  std::uint8_t input;
  Point sample;
  alignas(32) double buffer;
  std::int16_t shared[3];
  heddle::Vec<float, 4> precise;
  std::array<Point, 2> flat;
};

struct Flagged {
  bool flag;
  int value = 10;
};

}  // namespace sample

HEDDLE_STRUCT(sample::Point, x, y, z);
HEDDLE_STRUCT(sample::Body, sample, input, buffer, shared, precise, flat);
HEDDLE_STRUCT(sample::Flagged, flag, value);

namespace heddle::test {
namespace {

using sample::Body;
using sample::Point;

HEDDLE_ON_EVERY_TARGET(LambdaStructs);

TEST_P(LambdaStructs, ThreeFloatsArePacked) {
  using Three = std::array<float, 3>;
  std::vector<Point> points{{1, 2, 3}, {4, 5, 6}};
  std::vector<Vec<float, 3>> vectors(2);
  parallel_for(device, {0, 2}, to_from(points), from(vectors), Point{10, 20, 30},
               [](auto i, auto p, auto v, auto shift) {
                 // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): it is the read.
                 const auto old = p[i];
                 p[i].y += shift.z;
                 v[i] = {old.z, old.y, p[i].y};
               });
  EXPECT_THAT(std::bit_cast<Three>(points[1]), testing::ElementsAre(4, 35, 6));
  EXPECT_THAT(std::bit_cast<Three>(vectors[1]), testing::ElementsAre(6, 5, 35));
}

/// An ordinary function, for a `Body` and for a `Var<Body>`.
template <class AnyBody, class Index>
void advance_body(AnyBody& body, const AnyBody& like, const Index& i) {
  body.input += 200 + i;
  body.sample = like.flat[1];
  body.buffer += like.buffer * body.sample.y;
  body.shared[i] = like.shared[2] - 1;
  body.precise *= like.precise;
  body.flat[i & 1].z = body.input;
}

std::vector<double> numbers_of(const Body& b) {
  return {1.0 * b.input,     b.sample.x,        b.sample.y,        b.sample.z,  b.buffer,
          1.0 * b.shared[0], 1.0 * b.shared[1], 1.0 * b.shared[2], b.precise.x, b.precise.w,
          b.flat[0].x,       b.flat[0].z,       b.flat[1].x,       b.flat[1].z};
}

TEST_P(LambdaStructs, ANestedStructKeepsItsLayoutAsElementScalarLocalAndCapture) {
  const Body like{60, {1, 2, 3}, 0.1, {4, 5, -6}, {7, 8, 9, 10}, {{{11, 12, 13}, {14, 15, 16}}}};
  std::vector<Body> bodies(3, like);
  std::vector<Body> wanted = bodies;
  for (int i = 0; i < 3; ++i) {
    for (int pass = 0; pass < 2; ++pass) advance_body(wanted[i], like, i);
  }
  parallel_for(device, {0, 3}, to_from(bodies), like, [&](auto i, auto all, auto given) {
    advance_body(all[i], given, i);
    Var<Body> local;
    local = all[i];
    advance_body(local, Var(like), i);
    all[i] = local;
  });
  for (int i = 0; i < 3; ++i) EXPECT_EQ(numbers_of(bodies[i]), numbers_of(wanted[i])) << i;
}

TEST_P(LambdaStructs, ABoolMemberIsForLocalsOnly) {
  const auto out = runtime.buffer<int>(1);
  parallel_for(device, {0, 1}, out, [](auto i, auto a) {
    const Var local = sample::Flagged{true, 5};
    a[i] = local.flag + local.value + Var<sample::Flagged>().value;
  });
  EXPECT_THAT(out.read(), testing::ElementsAre(16));
  expect_error(ErrorCode::invalid_argument, {"bool", "integer"}, [&] {
    parallel_for(device, {0, 1}, runtime.buffer<sample::Flagged>(1), [](auto, auto) {});
  });
}

}  // namespace
}  // namespace heddle::test
