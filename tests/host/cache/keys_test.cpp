#include "host/cache/cache_fixture.hpp"

namespace heddle::test {
namespace {

class CacheKeys : public CacheTest {
 protected:
  /// It must compile in this runtime, though others are cached, and then be on disk.
  void expect_new(const KernelDefinition& definition,
                  const KernelConfiguration& configuration = {}) {
    SCOPED_TRACE("case " + std::to_string(++cases_));
    const int before = compilations;
    EXPECT_EQ(build(definition, configuration).origin(), KernelOrigin::compiler);
    EXPECT_EQ(build_afresh(definition, configuration).origin(), KernelOrigin::disk_cache);
    EXPECT_EQ(compilations, before + 1);
  }

 private:
  int cases_ = 0;
};

TEST_F(CacheKeys, EachPartOfADefinitionCounts) {
  const auto plain = [] { return opaque("k"); };
  expect_new(plain());
  expect_new(KernelDefinition("k", " ", "opaque").declare_parameters({}));
  expect_new(plain().set_name("other"));
  expect_new(plain().set_path(folder / "k"));
  expect_new(plain().set_entry_point("other"));
  expect_new(plain().set_metadata("ab", "c"));
  expect_new(plain().set_metadata("a", "bc"));
  expect_new(sample);
  expect_new(KernelDefinition(sample).set_language("opaque").declare_parameters({}));
}

TEST_F(CacheKeys, EachPartOfAConfigurationCounts) {
  const auto definition = opaque("k").declare_parameters({.constants = {{1, "a"}, {2, "b"}}});
  using With = KernelConfiguration;
  for (const With& configuration :
       {With(), With().define("A", "1"), With().define("A", "2"), With().define("B", "1"),
        With().add_include_path(folder / "a"), With().set_optimisation(Optimisation::o3),
        With().set_block({2}), With().set_block({1, 2}), With().set_block({1, 1, 2}),
        With().set_subgroup_size(32), With().set_bounds(Bounds::unchecked),
        With().set_constant("a", 1), With().set_constant("a", 2), With().set_constant("b", 1),
        With().set_option("x", 1), With().set_option("x", 2), With().set_option("y", 1)}) {
    expect_new(definition, configuration);
  }
}

TEST_F(CacheKeys, BoundsFromTheSettingsCount) {
  expect_new(sample);
  drop_runtime();
  options.set_configuration_file(folder.write("heddle.toml", "bounds = 'unchecked'"));
  expect_new(sample);
  EXPECT_FALSE(probe.check_bounds);
}

TEST_F(CacheKeys, TheDevicesIdentityAndWhatItOffersCount) {
  expect_new(sample);
  drop_runtime();
  probe.devices[0].identity += ", rebuilt";
  expect_new(sample);
  drop_runtime();
  probe.devices[0].default_subgroup_size = 32;
  expect_new(sample);
  drop_runtime();
  probe.devices[0].features &= ~std::uint64_t{HEDDLE_FEATURE_FLOAT64};
  expect_new(sample);
}

TEST_F(CacheKeys, TwoBackendsWithOneIdentityShareNothing) {
  options.add_plugin_path(PLUGIN_FOLDER "/other/other.so")
      .set_backend_option("other", "probe", address_of(probe));
  build(sample);
  EXPECT_EQ(runtime().device("other:0").compile(sample).origin(), KernelOrigin::compiler);
}

TEST_F(CacheKeys, AHitRefusesWhatACompileWould) {
  const Device device = runtime().device(gpu);
  static_cast<void>(device.compile(sample));
  expect_error(ErrorCode::unsupported, {"bounds_safety"}, [&] {
    static_cast<void>(device.compile(sample, KernelConfiguration().set_bounds(Bounds::checked)));
  });
}

}  // namespace
}  // namespace heddle::test
