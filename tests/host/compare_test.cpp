#include <cmath>
#include <limits>

#include "host/fixture.hpp"

namespace heddle::test {
namespace {

constexpr double no_bound = std::numeric_limits<double>::infinity();

std::vector<std::string> places_of(const BufferDifference& buffer) {
  std::vector<std::string> places;
  for (const NumberDifference& place : buffer.places()) {
    places.push_back(place.path() + ' ' + to_string(place.expected()) + ' ' +
                     to_string(place.found()));
  }
  return places;
}

/// Compares two lists as the results of two devices.
template <class T>
BufferDifference compare_lists(const std::vector<T>& expected, const std::vector<T>& found,
                               CompareOptions options = {}) {
  const Runtime runtime;
  int calls = 0;
  const auto work = [&](const Device&, std::span<const AnyBuffer> copies) {
    Buffer<T>(copies[0]).write(calls++ == 0 ? expected : found);
    return Event();
  };
  const Device device = runtime.devices().at(0);
  return compare({device, device}, {runtime.buffer<T>(found.size())}, work, options.set_repeats(0))
      .devices()
      .at(1)
      .differences()
      .at(0);
}

TEST(Compare, MeasuresEachKindOfNumberExactly) {
  const float tiny = std::numeric_limits<float>::denorm_min(), nan = std::nanf(""), inf = INFINITY;
  const BufferDifference floats =
      compare_lists<float>({0.0F, nan, inf, -tiny, 2}, {-0.0F, -nan, inf, 2 * tiny, 2});
  EXPECT_EQ(floats.elements(), 5U);
  EXPECT_EQ(floats.differing(), 1U);
  EXPECT_EQ(floats.max_ulp_error(), 3U);
  EXPECT_EQ(floats.max_relative_error(), 3);

  const auto lax = CompareOptions().set_absolute_tolerance(no_bound).set_ulp_tolerance(UINT64_MAX);
  const BufferDifference wild =
      compare_lists<float>({1, 1, inf, 3.4028235e38F}, {5, nan, -inf, inf}, lax);
  EXPECT_EQ(wild.differing(), 4U);
  EXPECT_EQ(wild.beyond_tolerance(), 3U);
  EXPECT_EQ(wild.max_absolute_error(), no_bound);

  const BufferDifference wide = compare_lists<std::uint64_t>({UINT64_MAX}, {UINT64_MAX - 1}, lax);
  EXPECT_EQ(wide.beyond_tolerance(), 1U);
  EXPECT_EQ(wide.max_absolute_error(), 1);
  EXPECT_EQ(compare_lists<std::int64_t>({INT64_MIN}, {INT64_MAX - 1}).max_ulp_error(),
            UINT64_MAX - 1);
  EXPECT_EQ(compare_lists<std::int8_t>({-1}, {2}).max_absolute_error(), 3);
  EXPECT_EQ(compare_lists<Half>({Half(1)}, {Half(2)}).max_ulp_error(), 1024U);
  EXPECT_EQ(compare_lists<double>({1}, {2}).max_ulp_error(), std::uint64_t{1} << 52);
}

TEST(Compare, AnyOneToleranceSufficesAndWhatPassesNoneIsListedFirst) {
  const std::vector<float> expected{0, 1000, 8}, found{0.25, 1001, 9};
  const auto beyond = [&](const CompareOptions& options) {
    return compare_lists(expected, found, options).beyond_tolerance();
  };
  EXPECT_EQ(beyond({}), 3U);
  EXPECT_EQ(beyond(CompareOptions().set_absolute_tolerance(0.25)), 2U);
  EXPECT_EQ(beyond(CompareOptions().set_relative_tolerance(0.125)), 1U);
  EXPECT_EQ(beyond(CompareOptions().set_ulp_tolerance(16384)), 2U);
  EXPECT_EQ(beyond(CompareOptions().set_ulp_tolerance(16383)), 3U);
  const auto both =
      CompareOptions().set_absolute_tolerance(0.25).set_relative_tolerance(0.001).set_max_places(2);
  EXPECT_THAT(places_of(compare_lists(expected, found, both)),
              ElementsAre("buffer0[2] 8 9", "buffer0[0] 0 0.25"));
  expect_error(ErrorCode::invalid_argument, {"tolerance"},
               [] { CompareOptions().set_relative_tolerance(NAN); });
}

TEST(Compare, RepeatsStartFromTheSameInputsAndKeepTheirOverlaps) {
  const Runtime runtime;
  const auto whole = runtime.buffer(Words{0, 1, 2, 3, 4, 5});
  std::uint32_t run = 0;
  const auto work = [&](const Device&, std::span<const AnyBuffer> copies) {
    // The first two overlap only through the third.
    const Buffer<std::uint32_t> high(copies[0]), low(copies[1]);
    const Buffer<const std::uint32_t> middle(copies[2]);
    EXPECT_THAT(middle.read(), ElementsAre(2, 3, 4));
    if (run == 4) throw Error(ErrorCode::device_lost, "gone");
    high.write(run == 1 ? Words{41, 51} : run == 3 ? Words{40, 57} : Words{40, 50});
    low.write(Words{10, 20});
    EXPECT_THAT(middle.read(), ElementsAre(20, 3, run++ == 1 ? 41 : 40));
    return Event();
  };
  const Comparison result =
      compare({runtime.devices().at(0)},
              {whole.slice(4), whole.slice(1, 2), whole.slice(2, 3).any().as_read_only()}, work,
              CompareOptions().set_repeats(9));
  EXPECT_THAT(whole.read(), ElementsAre(0, 1, 2, 3, 4, 5));
  const DeviceComparison& device = result.devices().at(0);
  EXPECT_EQ(device.runs(), 4U);
  EXPECT_EQ(device.varying_runs(), 2U);
  EXPECT_EQ(device.error().value().code(), ErrorCode::device_lost);
  ASSERT_EQ(device.variation().size(), 2U);
  EXPECT_THAT(places_of(device.variation()[0]),
              ElementsAre("buffer0[0] 40 41", "buffer0[1] 50 51"));
  EXPECT_EQ(device.variation()[0].max_absolute_error(), 7);
  EXPECT_EQ(device.variation()[1].differing(), 0U);
}

TEST(Compare, ALambdaKernelAgreesOnEveryDevice) {
  const Runtime runtime;
  const auto work = [](const Device& device, std::span<const AnyBuffer> copies) {
    return parallel_for(device, {0, 3}, Buffer<std::uint32_t>(copies[0]),
                        [](auto i, auto y) { y[i] += 2U; });
  };
  const Comparison result = compare(runtime.devices(), {runtime.buffer(Words{1, 2, 3})}, work);
  EXPECT_TRUE(result.agrees()) << result.message();
  EXPECT_EQ(result.devices().back().contents(0)[8], std::byte{5});
}

TEST(Compare, WorkThatCouldNotDisagreeIsRefused) {
  const Runtime runtime;
  const auto y = runtime.buffer(Words{1, 2, 3});
  const auto ignore_copies = [&](const Device& device, std::span<const AnyBuffer>) {
    return parallel_for(device, {0, 3}, y, [](auto i, auto out) { out[i] += 2U; });
  };
  const auto compare_on = [&](const AnyBuffer& buffer) {
    return [&, buffer] { static_cast<void>(compare(runtime.devices(), {buffer}, ignore_copies)); };
  };
  using testing::HasSubstr, testing::ThrowsMessage;
  EXPECT_THAT(compare_on(y), ThrowsMessage<Error>(HasSubstr("mapp")));
  EXPECT_THAT(compare_on(y.any().as_read_only()), ThrowsMessage<Error>(HasSubstr("read-only")));
  EXPECT_THAT(y.read(), ElementsAre(1, 2, 3));
}

/// The CPU, with subgroups of 32, and lavapipe, with 8.
class CompareTwo : public testing::Test {
 protected:
  void SetUp() override {
    for (const char* selector : {"cpu", "vulkan:llvmpipe"}) {
      const std::optional<Device> device = runtime.select(selector).device;
      if (!device) GTEST_SKIP() << "it needs " << selector;
      devices.push_back(*device);
    }
    if (devices[1].info().default_subgroup_size != 8) GTEST_SKIP() << "it needs subgroups of 8";
  }

  const KernelDefinition planted{"planted", R"(#version 450
    #extension GL_KHR_shader_subgroup_basic : require
    struct Body { vec3 velocity; mat2 turn; int tags[2]; };
    layout(binding = 0) uniform First { uint a; uint b; };
    layout(binding = 1) uniform Second { uint c; uint d; };
    layout(binding = 2) readonly buffer In { float x[]; };
    layout(binding = 3) buffer Bodies { uint total; Body bodies[]; };
    layout(binding = 4) buffer Vectors { vec3 v[]; };
    layout(binding = 4) buffer Words { uint w[]; };
    void main() {
      total += a + b + c + d;
      bodies[1].velocity.y = x[0] * gl_SubgroupSize;
      bodies[1].turn[1][0] = gl_SubgroupSize;
      bodies[2].tags[1] = -int(gl_SubgroupSize);
      v[0].z = gl_SubgroupSize;
      w[7] = gl_SubgroupSize;
    })"};
  Runtime runtime;
  std::vector<Device> devices;
  Buffer<float> x = runtime.buffer(std::vector{0.5F});
  Buffer<std::byte> bodies = runtime.buffer<std::byte>(16 + 3 * 48);
  Buffer<std::byte> shared = runtime.buffer<std::byte>(32);
};

TEST_F(CompareTwo, PlacesHaveThePathsOfTheKernelsOwnTypes) {
  const Comparison result =
      compare(devices, planted, {}, groups(1), {Words{1, 2}, 3, 4, x, bodies, shared});
  EXPECT_FALSE(result.agrees());
  EXPECT_TRUE(result.reference()->agrees());
  EXPECT_THAT(bodies.read(), Each(std::byte{0}));
  const DeviceComparison& other = result.devices().at(1);
  EXPECT_EQ(other.runs(), 4U);
  EXPECT_EQ(other.varying_runs(), 0U);
  ASSERT_EQ(other.differences().size(), 2U);
  const BufferDifference& structs = other.differences()[0];
  EXPECT_EQ(structs.name(), "Bodies");
  EXPECT_EQ(structs.elements(), 4U);
  EXPECT_EQ(structs.differing(), 2U);
  EXPECT_THAT(places_of(structs),
              ElementsAre("bodies[1].velocity.y 16 4", "bodies[1].turn[1][0] 32 8",
                          "bodies[2].tags[1] -32 -8"));
  EXPECT_EQ(structs.places().at(2).index(), 2U);
  EXPECT_EQ(structs.places().at(0).offset(), 68U);
  // The second view speaks only for the first one's padding.
  EXPECT_THAT(places_of(other.differences()[1]), ElementsAre("v[0].z 32 8", "w[7] 32 8"));
}

TEST_F(CompareTwo, ADeviceThatFailsLosesNoOtherAndAWrongCallThrows) {
  std::vector<Argument> arguments{{"First", {1, 2}}, {"c", 3},           {"d", 4},
                                  {"x", x},          {"Bodies", bodies}, {"w", shared}};
  const Comparison result =
      compare({devices[1], devices[0]}, planted, KernelConfiguration().set_subgroup_size(64),
              groups(1), arguments);
  EXPECT_FALSE(result.agrees());
  EXPECT_EQ(result.devices().at(0).error().value().code(), ErrorCode::unsupported);
  ASSERT_EQ(result.reference(), &result.devices().at(1));
  EXPECT_EQ(result.reference()->differences().at(1).elements(), 8U);

  arguments.pop_back();
  expect_error(ErrorCode::invalid_argument, {"missing"},
               [&] { static_cast<void>(compare(devices, planted, {}, groups(1), arguments)); });
  EXPECT_THAT(shared.read(), Each(std::byte{0}));
}

}  // namespace
}  // namespace heddle::test
