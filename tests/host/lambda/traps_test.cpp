// The mistakes that tracing invites. mistakes.txt has those that the C++ compiler stops.
#include <heddle/parallel_for.hpp>

#include "kernels/on_target.hpp"

namespace heddle::test {
namespace {

int changing_global = 0;

class LambdaTraps : public testing::Test {
 protected:
  template <class Body>
  void expect_refusal(const std::string& part, const Body& body) {
    expect_error(ErrorCode::invalid_argument, {"kernel 'traps_test.cpp:", part},
                 [&] { parallel_for(device, {0, 1}, buffer, body); });
  }

  std::vector<std::string> warnings;
  Runtime runtime{RuntimeOptions()
                      .set_isolated()
                      .add_plugin_path(HEDDLE_PLUGIN_FOLDER)
                      .set_log_sink([this](LogLevel level, std::string_view message) {
                        if (level == LogLevel::warning) warnings.emplace_back(message);
                      })};
  Device device = runtime.device(targets().front().selector);
  Buffer<int> buffer = runtime.buffer<int>(1);
};

TEST_F(LambdaTraps, CapturesAndGlobalsAreNeverStaleAndOneThatKeepsChangingGetsAWarning) {
  const auto call = [&](int captured, int global) {
    changing_global = global;
    parallel_for(device, {0, 1}, buffer,
                 [captured](auto i, auto a) { a[i] = i + captured * 100 + changing_global; });
    EXPECT_EQ(buffer.read()[0], captured * 100 + global);
  };
  for (int i = 0; i < 40; ++i) call(i % 2, i % 3);
  EXPECT_THAT(warnings, testing::IsEmpty());
  for (int i = 2; i < 8; ++i) call(i, 0);
  EXPECT_THAT(warnings, testing::ElementsAre(testing::AllOf(testing::HasSubstr("traps_test.cpp:"),
                                                            testing::HasSubstr("as an argument"))));
}

TEST_F(LambdaTraps, AValueThatOutlivesItsBlockIsAnError) {
  expect_refusal("after the end of the block", [](auto i, auto a) {
    std::optional<Var<int>> escaped;
    if_(i > 0, [&] {
      escaped = i + 1;
      a[i] = 0;
    });
    a[i] = escaped.value_or(0);
  });
  std::vector<Var<int>> kept;
  parallel_for(device, {0, 1}, [&](auto i) { kept.push_back(i); });
  expect_refusal("another kernel", [&](auto i, auto a) { a[i] = kept[0]; });
  expect_error(ErrorCode::invalid_argument, {"outside a kernel"}, [&] { kept[0] += 1; });
}

TEST_F(LambdaTraps, MisplacedStatementsAreErrors) {
  expect_refusal("return_()", [](auto i, auto) { if_(i > 0, [] {}); });
  expect_refusal("outside any heddle::for_", [](auto i, auto) { if_(i > 0, break_); });
  expect_refusal("element of a buffer", [](auto i, auto) { atomic_add(i, 1); });
  expect_refusal("cannot call parallel_for",
                 [&](auto, auto) { parallel_for(device, {0, 1}, [](auto) {}); });
  parallel_for(device, {0, 1}, buffer, [](auto i, auto a) { a[i] = 7; });
  EXPECT_EQ(buffer.read()[0], 7);
}

TEST_F(LambdaTraps, ARunawayCppLoopIsRefused) {
  expect_error(ErrorCode::limit_exceeded, {"200000 steps", "heddle::for_"}, [&] {
    parallel_for(device, {0, 1}, buffer, [](auto i, auto a) {
      for (int k = 0; k < 1'000'000'000; ++k) a[i] += k;
    });
  });
}

}  // namespace
}  // namespace heddle::test
