// Which kernels are checked, and on which device. Only the mock processor can check.
#include "host/fixture.hpp"

namespace heddle::test {
namespace {

class CheckSettings : public HostTest {
 protected:
  CheckSettings() {
    probe.devices[0].features |= HEDDLE_FEATURE_CHECKING;
    options.set_log_sink([this](LogLevel level, std::string_view message) {
      if (level == LogLevel::warning) warnings.emplace_back(message);
    });
  }

  void use(const std::string& text) {
    drop_runtime();
    options.set_configuration_file(folder.write("heddle.toml", text));
  }

  sdk::Check checking_of(const std::string& name, std::optional<Check> own = std::nullopt) {
    std::ignore =
        runtime().device(cpu).compile({name, set_source}, KernelConfiguration().set_check(own));
    return probe.checking;
  }

  Folder folder;
  std::vector<std::string> warnings;
};

TEST_F(CheckSettings, TheNarrowestSettingWinsAndEachLevelIsCompiledApart) {
  using enum sdk::Check;
  use("check = true\n[kernels.a]\ncheck = false\n[backends.mock]\ncheck = 'nan'\n");
  EXPECT_EQ(checking_of("a"), off);
  EXPECT_EQ(checking_of("a", Check::on), on);
  EXPECT_EQ(checking_of("a", Check::with_nan), with_nan);
  EXPECT_EQ(checking_of("b", Check::off), off);
  EXPECT_EQ(checking_of("b"), with_nan);
  EXPECT_FALSE(sdk::find(probe.options, "check"));
  drop_runtime();
  options.set_check();
  EXPECT_EQ(checking_of("b"), on);
  EXPECT_THAT(runtime().settings(),
              testing::Contains(testing::FieldsAre("check", "true", "application")));
  for (const char* mistake :
       {"check = 1", "[kernels.a]\ncheck = 'on'", "[backends.mock]\ncheck = 2"}) {
    use(mistake);
    expect_error(ErrorCode::invalid_setting, {"heddle.toml:", R"(true, false or "nan")"},
                 [&] { runtime(); });
  }
}

TEST_F(CheckSettings, TheConfiguredChoicePassesOverDevicesThatCannotCheck) {
  use("devices = ['gpu', 'mock']\n[kernels.a]\ncheck = true\n");
  EXPECT_EQ(runtime().device().id(), second_gpu);
  EXPECT_EQ(runtime().compile({"a", set_source}).device().id(), cpu);
  EXPECT_EQ(runtime().compile({"b", set_source}, KernelConfiguration().set_check()).device().id(),
            cpu);
  EXPECT_EQ(Loop(runtime()).set_check().device().id(), cpu);
  use("devices = ['gpu', 'mock']\ncheck = true\n");
  EXPECT_EQ(runtime().device().id(), cpu);
  EXPECT_THAT(runtime().select().passed_over.back().reason, HasSubstr("heddle.toml:2"));
  EXPECT_FALSE(runtime().select({.reject = [](const DeviceInfo&) { return "no"; }}).device);
  use("devices = 'gpu'\ncheck = true\n");
  expect_error(ErrorCode::no_device, {"mock:1: the device lacks checking", "heddle.toml:2"},
               [&] { std::ignore = runtime().device(); });
}

TEST_F(CheckSettings, ANamedDeviceThatCannotCheckWarnsOfTheFileAndRefusesCode) {
  use("check = true");
  setter(gpu).launch(groups(1), {zeros(), 0}).wait();
  EXPECT_EQ(probe.checking, sdk::Check::off);
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("kernel 'sample' on mock:1 runs unchecked")));
  expect_error(ErrorCode::unsupported, {gpu, "lacks checking"},
               [&] { compile(gpu, set_source, {}, KernelConfiguration().set_check()); });
  drop_runtime();
  options.set_check();
  expect_error(ErrorCode::unsupported, {gpu, "lacks checking"}, [&] { setter(gpu); });
  // The library's own kernels are left alone, as are those that C++ stands in for.
  std::ignore = reduce(runtime().device(gpu), zeros(4));
  std::ignore = runtime().device(cpu).compile(
      KernelDefinition("native", set_source).set_native_function([](const NativeCall&) {}));
  EXPECT_EQ(probe.checking, sdk::Check::off);
}

TEST_F(CheckSettings, AutoRunsACheckedKernelOnlyWhereItIsCheckedAndItsTimesStayApart) {
  use("check = true");
  const Kernel kernel = compile("auto", set_source);
  const auto output = zeros();
  for (int i = 0; i < 10; ++i) kernel.launch(groups(1), {output, 0}).wait();
  EXPECT_THAT(kernel.select(groups(1), {output, 0}).passed_over.at(0).reason,
              HasSubstr("lacks checking"));
  compile(cpu, set_source, {}, KernelConfiguration().set_check(Check::off))
      .launch(groups(1), {output, 0})
      .wait();
  std::vector<std::string> rows;
  for (const KernelMetrics& each : runtime().metrics().kernels()) {
    rows.push_back(each.device + " " + each.strategy + " " + std::to_string(each.launches));
  }
  EXPECT_THAT(rows, ElementsAre("mock:0 checked 10", "mock:0 mock 1"));
  EXPECT_THAT(warnings, IsEmpty());
}

}  // namespace
}  // namespace heddle::test
