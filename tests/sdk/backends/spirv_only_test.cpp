// What a backend gets by linking the shader front end. This one has no feature and no extension,
// and the least limits that Vulkan allows.
#include <numeric>

#include "host/fixture.hpp"

namespace heddle::test {
namespace {

class SpirvOnlyBackend : public testing::Test {
 protected:
  const Runtime runtime{RuntimeOptions()
                            .set_isolated()
                            .add_plugin_path(SPIRV_ONLY_PLUGIN)
                            .set_backend_option("spirv-only", "driver", CPU_PLUGIN)};
  const Device device = runtime.device("spirv-only");
};

TEST_F(SpirvOnlyBackend, RunsGlslWithItsConstantsAndBlock) {
  const Kernel kernel =
      device.compile({"scale", R"(#version 450
        layout(local_size_x_id = 0) in;
        layout(constant_id = 1) const uint factor = 1;
        layout(binding = 0) buffer X { uint x[]; };
        layout(push_constant) uniform Push { uint k; };
        void main() { x[gl_GlobalInvocationID.x] = x[gl_GlobalInvocationID.x] * factor + k; })"},
                     KernelConfiguration().set_block({2}).set_constant("factor", 10));
  const auto x = runtime.buffer(Words{1, 2, 3, 4, 5});
  kernel.launch(groups(2), {{"x", x}, {"k", 7}});
  EXPECT_THAT(x.read(), ElementsAre(17, 27, 37, 47, 5));
}

TEST_F(SpirvOnlyBackend, RunsALambda) {
  const auto x = runtime.buffer(Words{1, 2, 3});
  parallel_for(device, {0, 3}, x, [](auto i, auto values) { values[i] *= values[i]; });
  EXPECT_THAT(x.read(), ElementsAre(1, 4, 9));
}

TEST_F(SpirvOnlyBackend, RunsTheAlgorithms) {
  Words values(5000);
  for (std::uint32_t i = 0; i < values.size(); ++i) values[i] = i * 2654435761U;
  const auto input = runtime.buffer(values);
  const auto output = runtime.buffer<std::uint32_t>(values.size());

  Words expected(values.size());
  std::partial_sum(values.begin(), values.end(), expected.begin());
  EXPECT_EQ(reduce(device, input), expected.back());
  inclusive_scan(device, input, output);
  EXPECT_EQ(output.read(), expected);

  expected = values;
  std::erase_if(expected, [](std::uint32_t value) { return value % 3 != 0; });
  const std::size_t kept = copy_if(device, input, output, [](auto x) { return x % 3U == 0U; });
  EXPECT_EQ(output.slice(0, kept).read(), expected);

  sort(device, input);
  std::sort(values.begin(), values.end());
  EXPECT_EQ(input.read(), values);
}

}  // namespace
}  // namespace heddle::test
