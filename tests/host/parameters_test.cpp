#include "host/fixture.hpp"

namespace heddle::test {
namespace {

class Reflection : public HostTest {
 protected:
  Parameters reflect(const std::string& declarations) {
    return runtime().device(cpu).reflect(
        {"sample", "#version 450\n" + declarations + "void main() {}"});
  }
};

TEST_F(Reflection, ABindingIsFoundByEachOfItsNames) {
  const Parameters parameters = reflect(R"(
    layout(binding = 2) buffer First { float first[]; };
    layout(set = 1, binding = 2) buffer Second { float values[]; } second;
    layout(set = 1, binding = 5) buffer Many { float items[]; } many[2];)");
  const auto index = [&](const char* name) {
    return parameters.at(name).binding - parameters.bindings.data();
  };
  for (const char* name : {"First", "first", "2", "0.2"}) EXPECT_EQ(index(name), 0) << name;
  for (const char* name : {"Second", "second", "values", "second.values", "1.2"})
    EXPECT_EQ(index(name), 1) << name;
  for (const char* name : {"many[1]", "Many[1]", "many[1].items", "5[1]", "1.5[1]"})
    EXPECT_EQ(index(name), 3) << name;
  for (const char* name : {"", "many", "many[2]", "2x", "1.", "firs"})
    EXPECT_FALSE(parameters.find(name)) << name;
  for (const Binding& binding : parameters.bindings) {
    EXPECT_EQ(parameters.at(binding.name()).binding, &binding);
  }
}

TEST_F(Reflection, TheSourcesOwnNameWinsAndATieIsRefused) {
  const Parameters parameters = reflect(R"(
    layout(binding = 0) buffer A { float data[]; } a;
    layout(binding = 1) buffer B { float data[]; } b;
    layout(binding = 2) buffer C { float n[]; } c;
    layout(push_constant) uniform P { uint n; };)");
  EXPECT_EQ(parameters.at("n").kind, Parameter::Kind::member);
  expect_error(ErrorCode::invalid_argument, {"ambiguous", "0.0", "0.1"},
               [&] { static_cast<void>(parameters.find("data")); });
}

TEST_F(Reflection, ANameThatFitsDifferentViewsPicksNone) {
  const Parameters parameters = reflect(R"(
    layout(binding = 0) buffer A { float data[]; } a;
    layout(binding = 0) buffer B { uint data[]; } b;
    layout(binding = 1) uniform C { float same, other; } c;
    layout(binding = 1) uniform D { float same; int other; } d;
    layout(binding = 2) readonly buffer E { float e[]; };
    layout(binding = 2) writeonly buffer F { float f[]; };)");
  for (const char* name : {"0", "0.0", "data", "1"}) EXPECT_EQ(parameters.at(name).view, nullptr);
  EXPECT_EQ(parameters.at("b").view->block_name, "B");
  EXPECT_EQ(parameters.at("2").view->block_name, "E");
  EXPECT_EQ(parameters.at("same").view->block_name, "C");
  expect_error(ErrorCode::invalid_argument, {"ambiguous", "c.other", "d.other"},
               [&] { static_cast<void>(parameters.find("other")); });
}

TEST_F(Reflection, FieldsGiveTheirTypeSizeAndComponents) {
  const Parameters parameters = reflect(R"(struct S { int a; vec2 b; };
    buffer B { layout(row_major) mat2x3 m; S s[2]; uvec3 grid[][4]; };)");
  const View& view = parameters.bindings.at(0).views.at(0);
  const auto offsets = [](const Field& field) {
    std::vector<std::uint64_t> all;
    for (const Component component : field.components()) all.push_back(component.offset);
    return all;
  };
  EXPECT_EQ(view.members[0].type_name(), "mat2x3");
  EXPECT_THAT(offsets(view.members[0]), ElementsAre(0, 8, 16, 4, 12, 20));
  EXPECT_EQ(view.members[1].type_name(), "struct[2]");
  EXPECT_THAT(offsets(view.members[1]), ElementsAre(0, 8, 12, 16, 24, 28));
  EXPECT_EQ(view.members[1].size(), 32U);
  EXPECT_EQ(view.runtime_array()->type_name(), "uvec3[][4]");
  EXPECT_THAT(offsets(*view.runtime_array()), IsEmpty());
}

}  // namespace
}  // namespace heddle::test
