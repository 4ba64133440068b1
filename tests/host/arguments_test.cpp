#include <heddle/lambda/vec.hpp>

#include "host/fixture.hpp"

namespace heddle::test {
namespace {

constexpr ErrorCode wrong = ErrorCode::invalid_argument;

const std::string source = R"(#version 450
layout(binding = 0) buffer Data { float data[]; };
layout(binding = 1) uniform Shape { vec3 origin; mat2 turn; int steps[2]; } shape;
layout(push_constant) uniform Push { float gain; uint count; };
layout(constant_id = 3) const int extra = 1;
void main() { data[count] = gain + shape.origin.x + extra; })";

/// `Shape` as std140 lays it out.
struct Shape {
  float origin[4];
  float turn[2][4];
  int steps[2][4];
};

struct Push {
  float gain;
  std::uint32_t count;
};

class Arguments : public HostTest {
 protected:
  Arguments()
      : kernel(compile(gpu, source,
                       [this](const mock::Run& run) {
                         push = run.scalar<Push>();
                         std::memcpy(&shape, run.slots[1].data(),
                                     std::min(sizeof shape, run.slots[1].size()));
                       })),
        data(runtime().buffer<float>(4)) {}

  void TearDown() override {
    kernel = {};
    data = {};
    HostTest::TearDown();
  }

  void run(ArgumentList arguments) { kernel.launch(groups(1), arguments).wait(); }

  /// Binds `buffer` to a block with these members.
  void bind_to(const std::string& members, const AnyBuffer& buffer) {
    static_cast<void>(compile(cpu, "#version 450\nstruct S { float a; int b; }; buffer B { " +
                                       members + " } b;\nvoid main() {}")
                          .bind({{"b", buffer}}));
  }

  Push push{};
  Shape shape{};
  Kernel kernel;
  Buffer<float> data;
};

TEST_F(Arguments, AVecIsAListOfNumbers) {
  const Kernel rest =
      kernel.bind({{"data", data}, {"gain", 1}, {"count", 0}, {"turn", {1, 0, 0, 1}}});
  rest.launch(groups(1), {{"origin", vec<int>(3, 4, 5)}, {"steps", vec<double>(6, 7)}}).wait();
  EXPECT_EQ(vec<float>(shape.origin[0], shape.origin[1], shape.origin[2]), vec<float>(3, 4, 5));
  EXPECT_EQ(vec<int>(shape.steps[0][0], shape.steps[1][0]), vec<int>(6, 7));
}

TEST_F(Arguments, MembersByNameAreConvertedAndLaidOut) {
  run({{"count", 3.0},
       {"shape.origin", {1, 2.5F, 3}},
       {"turn", std::array{1.0, 2.0, 3.0, 4.0}},
       {"Shape.steps", std::array{true, false}},
       {"gain", 2},
       {"data", data}});
  EXPECT_EQ(push.gain, 2.0F);
  EXPECT_EQ(push.count, 3U);
  EXPECT_THAT(shape.origin, ElementsAre(1, 2.5, 3, 0));
  EXPECT_THAT(shape.turn, ElementsAre(ElementsAre(1, 2, 0, 0), ElementsAre(3, 4, 0, 0)));
  EXPECT_EQ(shape.steps[0][0], 1);
  EXPECT_EQ(probe.bytes_copied, 0U);
}

TEST_F(Arguments, ByPositionABlockTakesAStructAListOrEachMember) {
  run({data, Shape{.steps = {{5}, {6}}}, Push{1.5F, 2}});
  EXPECT_EQ(shape.steps[1][0], 6);
  EXPECT_EQ(push.count, 2U);
  run({data, std::array{1, 2, 3, 4, 5, 6, 7, 8, 9}, 0.5, 7});
  EXPECT_EQ(shape.steps[1][0], 9);
  EXPECT_EQ(push.count, 7U);
}

TEST_F(Arguments, ByPositionAStructOfTheWrongSizeIsMeasuredAgainstItsBlock) {
  struct Longer {
    Push push;
    int more;
  };
  expect_error(ErrorCode::invalid_argument, {"'Push'", "takes 8 bytes", "has 12"},
               [&] { run({data, Shape{}, Longer{}}); });
}

TEST_F(Arguments, PositionsFillWhatNamesLeave) {
  run({data, 8, {"shape", Shape{}}, {"gain", 4}});
  EXPECT_EQ(push.gain, 4.0F);
  EXPECT_EQ(push.count, 8U);
}

TEST_F(Arguments, BoundOnesServeManyLaunchesAndCanBeReplaced) {
  const Kernel bound = kernel.bind({data, Shape{.origin = {1}}, 2.0F});
  bound.launch(groups(1), {5}).wait();
  EXPECT_EQ(push.count, 5U);
  const auto uniform = runtime().buffer(std::array{Shape{.origin = {9}}});
  bound.launch(groups(1), {{"gain", 3}, {"count", 6}, {"shape", uniform}}).wait();
  EXPECT_EQ(push.gain, 3.0F);
  EXPECT_EQ(shape.origin[0], 9.0F);
  bound.launch(groups(1), {7}).wait();
  EXPECT_EQ(push.gain, 2.0F);
  EXPECT_EQ(shape.origin[0], 1.0F);
  EXPECT_EQ(bound.id(), kernel.id());
}

TEST_F(Arguments, EachMistakeIsNamed) {
  const auto refused = [&](ArgumentList arguments, std::vector<std::string> parts) {
    parts.emplace_back("kernel 'sample' on mock:1");
    expect_error(wrong, parts, [&] { run(arguments); });
  };
  refused({{"gian", 1}}, {"'gian'", "did you mean 'gain'"});
  refused({{"shape", Shape{}}, {"gain", 1}}, {"buffer 'data'", "push constant 'count'"});
  refused({{"data", 1}}, {"'data'", "takes a buffer"});
  refused({{"gain", data}}, {"'gain'", "not a buffer"});
  refused({{"count", -1}}, {"'count'", "-1", "uint"});
  refused({{"count", 1.5}}, {"'count'", "whole"});
  refused({{"origin", {1, 2}}}, {"'origin'", "3 numbers, not 2"});
  refused({{"Push", Shape{}}}, {"8 bytes", "80"});
  refused({{"gain", 1}, {"Push", Push{}}}, {"twice"});
  refused({{"data", data}, {"0", data}}, {"twice"});
  refused({{"extra", 1}}, {"'extra'", "constant"});
  refused({data, Shape{}, Push{}, 1}, {"too many"});
}

TEST_F(Arguments, AnElementMustFitAViewOfItsBinding) {
  using Three = std::array<float, 3>;
  using Four = std::array<float, 4>;
  const auto bytes = runtime().buffer<std::byte>(48);
  bind_to("vec3 v[];", bytes);
  bind_to("vec3 v[];", bytes.as<Four>());
  bind_to("vec4 v[];", bytes.as<float>());
  bind_to("bool v[];", bytes.as<std::uint32_t>());
  bind_to("S v[];", bytes.as<Push>());
  bind_to("uint n; float v[];", bytes.as<float>());
  bind_to("uint n;", bytes.as<std::uint32_t>());
  expect_error(wrong, {"'b'", "12-byte", "vec3[]", "16-byte"},
               [&] { bind_to("vec3 v[];", bytes.as<Three>()); });
  expect_error(wrong, {"vec3[]"}, [&] { bind_to("vec3 v[];", bytes.as<float>()); });
  expect_error(wrong, {"(int)", "float[]"}, [&] { bind_to("float v[];", bytes.as<int>()); });
  expect_error(wrong, {"double"}, [&] { bind_to("vec2 v[];", bytes.as<double>()); });
  expect_error(wrong, {"struct[]"}, [&] { bind_to("S v[];", bytes.as<float>()); });
  expect_error(wrong, {"one uint"}, [&] { bind_to("uint n;", bytes.as<float>()); });
}

TEST_F(Arguments, AnyViewOfASharedBindingWillDo) {
  const Kernel shared = compile(cpu, R"(#version 450
    layout(binding = 0) buffer F { float f[]; };
    layout(binding = 0) buffer I { int i[]; };
    void main() { f[0] = i[1]; })");
  shared.launch(groups(1), {{"f", data.as<int>()}}).wait();
  expect_error(wrong, {"float[]", "int[]"}, [&] { shared.launch(groups(1), {data.as<double>()}); });
}

TEST_F(Arguments, ByNumberDifferentViewsTakeBytesButNoNumbers) {
  const Kernel shared = compile(cpu, R"(#version 450
    layout(binding = 0) uniform Small { int i; };
    layout(binding = 0) uniform Large { vec4 v[2]; };
    buffer Y { float y; };
    void main() { y = i + v[1].x; })");
  struct Large {
    float v[8];
  };
  shared.launch(groups(1), {{"0", Large{}}, {"y", data}}).wait();
  expect_error(wrong, {"'Small' or 'Large'"}, [&] { shared.launch(groups(1), {{"0", 1}}); });
}

}  // namespace
}  // namespace heddle::test
