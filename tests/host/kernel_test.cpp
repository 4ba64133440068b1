#include "host/fixture.hpp"

namespace heddle::test {
namespace {

using Kernels = HostTest;

const std::string with_constants = R"(#version 450
layout(constant_id = 1) const float scale = 1.5;
layout(constant_id = 4) const uint width = 2;
buffer B { float b[]; };
void main() { b[width] = scale; })";

TEST(Definitions, AFileGivesNameAndLanguageAndCopiesAreIndependent) {
  const Folder folder;
  const std::string bytes("a\0b\r\n", 5);
  const auto definition = KernelDefinition::from_file(folder.write("blur.v2.SPV", bytes));
  EXPECT_EQ(definition.name(), "blur.v2");
  EXPECT_EQ(definition.language(), "spirv");
  EXPECT_EQ(definition.source(), bytes);
  KernelDefinition copy = definition;
  copy.set_entry_point("other").set_metadata("key", "1").set_metadata("key", "2");
  EXPECT_EQ(copy.metadata(), (TextPairs{{"key", "2"}}));
  EXPECT_EQ(definition.entry_point(), "main");
  EXPECT_FALSE(definition.metadata("key"));
}

TEST(Configurations, ADefineTakesTextAnIntegerOrABoolean) {
  const auto configuration =
      KernelConfiguration().define("A").define("B", 0).define("C", true).define("D", "1.5");
  EXPECT_EQ(configuration.defines(), (TextPairs{{"A", "1"}, {"B", "0"}, {"C", "1"}, {"D", "1.5"}}));
}

TEST(Enumerations, TheLastOfEachHasItsName) {
  EXPECT_THAT((std::array{to_string(Access::read_write), to_string(Bounds::unchecked),
                          to_string(Check::with_nan), to_string(KernelOrigin::disk_cache),
                          to_string(LogLevel::error), to_string(Optimisation::size)}),
              ElementsAre("read_write", "unchecked", "with_nan", "disk_cache", "error", "size"));
}

TEST(Definitions, AFileThatCannotBeReadIsNamedWithTheCause) {
  const Folder folder;
  expect_error(ErrorCode::unreadable_file, {"absent.comp", "No such file"},
               [&] { static_cast<void>(KernelDefinition::from_file(folder / "absent.comp")); });
  expect_error(ErrorCode::unreadable_file, {"directory"},
               [&] { static_cast<void>(KernelDefinition::from_file(folder / "")); });
}

TEST(Configurations, OptionsAreTyped) {
  KernelConfiguration configuration;
  configuration.set_option("unroll", 300).set_option("mode", "fast");
  EXPECT_EQ(configuration.option<int>("unroll"), 300);
  EXPECT_EQ(configuration.option<std::string>("mode"), "fast");
  EXPECT_EQ(configuration.option<int>("absent"), std::nullopt);
  expect_error(ErrorCode::invalid_argument, {"'unroll'", "an integer"},
               [&] { static_cast<void>(configuration.option<bool>("unroll")); });
  expect_error(ErrorCode::invalid_argument, {"300"},
               [&] { static_cast<void>(configuration.option<std::uint8_t>("unroll")); });
  EXPECT_TRUE(configuration.remove_option("mode"));
  EXPECT_FALSE(configuration.remove_option("mode"));
}

TEST(Configurations, AnOptionTakesASizeThatFits) {
  KernelConfiguration configuration;
  EXPECT_EQ(configuration.set_option("tile", std::size_t{16}).option<std::size_t>("tile"), 16U);
  expect_error(ErrorCode::invalid_argument, {"18446744073709551615"},
               [&] { configuration.set_option("tile", UINT64_MAX); });
}

TEST(Configurations, ImpossibleSizesAreRefused) {
  expect_error(ErrorCode::invalid_argument, {"block"},
               [] { KernelConfiguration().set_block({4, 0}); });
  expect_error(ErrorCode::invalid_argument, {"12"},
               [] { KernelConfiguration().set_subgroup_size(12); });
}

TEST_F(Kernels, NoKernelIsInvalidAndRefusesCalls) {
  EXPECT_FALSE(Kernel().valid());
  expect_error(ErrorCode::invalid_argument, {}, [] { Kernel().launch(groups(1)); });
}

TEST_F(Kernels, ACompiledOneDescribesItself) {
  const Kernel kernel = compile(gpu, mix_source, {}, KernelConfiguration().set_block({4, 2}));
  EXPECT_TRUE(kernel.valid());
  EXPECT_GT(kernel.id(), 0U);
  EXPECT_NE(kernel.id(), mixer(gpu).id());
  EXPECT_EQ(kernel.name(), "sample");
  EXPECT_EQ(kernel.source(), mix_source);
  EXPECT_EQ(kernel.device(), runtime().device(gpu));
  EXPECT_EQ(kernel.workgroup_size(), (Dim3{4, 2, 1}));
  EXPECT_EQ(kernel.plan(), (TextPairs{{"strategy", "mock"}}));
  EXPECT_EQ(kernel.parameters().at("source").binding->access, Access::read);
}

TEST_F(Kernels, TheDefinitionAndConfigurationReachThePlugin) {
  static_cast<void>(runtime().device(cpu).compile(
      KernelDefinition("sample", with_constants).set_metadata("author", "é"),
      KernelConfiguration()
          .set_optimisation(Optimisation::size)
          .set_bounds(Bounds::unchecked)
          .set_constant("width", 9)
          .set_constant(1, 2)
          .set_constant(4, 7.0)
          .set_option("fast", true)
          .set_option("ratio", 0.5)));
  EXPECT_EQ(probe.metadata, (sdk::Pairs{{"author", "é"}}));
  EXPECT_EQ(probe.compile_options, (sdk::Pairs{{"fast", "true"}, {"ratio", "0.5"}}));
  EXPECT_EQ(probe.optimisation, HEDDLE_OPTIMISE_SIZE);
  EXPECT_FALSE(probe.check_bounds);
  ASSERT_EQ(probe.constants.size(), 2U);
  EXPECT_EQ(probe.constants[0].bits, Scalar(2.0F).bits());
  EXPECT_EQ(probe.constants[1].bits, 7U);
}

TEST_F(Kernels, WrongConstantsAndMissingFeaturesAreNamed) {
  const auto refused = [&](ErrorCode code, const KernelConfiguration& configuration,
                           const std::vector<std::string>& parts) {
    expect_error(code, parts, [&] { compile(gpu, with_constants, {}, configuration); });
  };
  refused(ErrorCode::invalid_argument, KernelConfiguration("wide").set_constant("widht", 1),
          {"kernel 'sample' (wide) on mock:1", "did you mean 'width'"});
  refused(ErrorCode::invalid_argument, KernelConfiguration().set_constant(9, 1), {"'9'", "1, 4"});
  refused(ErrorCode::invalid_argument, KernelConfiguration().set_constant(4, -1),
          {"'width'", "-1"});
  refused(ErrorCode::unsupported, KernelConfiguration().set_bounds(Bounds::checked),
          {"bounds_safety"});
  refused(ErrorCode::unsupported, KernelConfiguration().set_subgroup_size(16), {"16", "8, 32"});
  expect_error(ErrorCode::unsupported, {"'cuda'", "glsl, opaque"},
               [&] { static_cast<void>(runtime().device(gpu).compile({"k", "", "CUDA"})); });
  expect_error(ErrorCode::limit_exceeded, {"132", "128"}, [&] {
    compile(gpu,
            "#version 450\nlayout(push_constant) uniform P { float p[33]; };\n"
            "buffer B { float b; }; void main() { b = p[0]; }");
  });
}

TEST_F(Kernels, IncludesAreFoundBesideTheFileAndThenOnThePaths) {
  const Folder folder;
  folder.write("source/near.glsl", "#include \"deep/inner.glsl\"\n");
  folder.write("source/deep/inner.glsl", "#include \"../name.glsl\"\n");
  folder.write("source/name.glsl", "buffer Near { float NAME; };\n");
  folder.write("library/near.glsl", "buffer Far { float far_value; };\n");
  const auto definition = KernelDefinition::from_file(
      folder.write("source/k.comp",
                   "#version 450\n#extension GL_GOOGLE_include_directive : require\n"
                   "#include \"near.glsl\"\n#include <near.glsl>\nvoid main() {}\n"));
  const Device device = runtime().device(cpu);
  auto configuration = KernelConfiguration().define("NAME", "near_value");
  expect_error(ErrorCode::compile_failed, {"k.comp:4", "near.glsl"},
               [&] { static_cast<void>(device.compile(definition, configuration)); });
  const Parameters parameters =
      device.reflect(definition, configuration.add_include_path(folder / "library"));
  EXPECT_TRUE(parameters.find("near_value"));
  EXPECT_TRUE(parameters.find("far_value"));
}

}  // namespace
}  // namespace heddle::test
