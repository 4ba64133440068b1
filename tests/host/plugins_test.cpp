#include "host/fixture.hpp"

namespace heddle::test {
namespace {

using Plugins = HostTest;
using Selectors = HostTest;

TEST_F(Plugins, BrokenOnesAreSkippedWithTheirReasonAndTheRestWork) {
  const Folder folder;
  folder.write("text.so", std::string(200, 'x'));
  folder.write("notes.txt", "");
  std::filesystem::copy_file(PLUGIN_FOLDER "/other/other.so", folder / "short.so");
  std::filesystem::resize_file(folder / "short.so", 5000);
  options.add_plugin_path(PLUGIN_FOLDER "/broken")
      .add_plugin_path(folder / "")
      .add_plugin_path(folder / "absent");
  std::vector<std::string> reasons;
  for (const PluginInfo& plugin : runtime().plugins()) reasons.push_back(plugin.skipped_because);
  EXPECT_THAT(
      reasons,
      ElementsAre("", HasSubstr("libhost_absent.so"), HasSubstr("heddle_test_absent_symbol"),
                  HasSubstr("ABI level 2"), HasSubstr("lacks an instance call"),
                  HasSubstr("heddle_plugin_entry"), HasSubstr("does not support"),
                  HasSubstr("truncated"), HasSubstr("ELF"), HasSubstr("No such file")));
  EXPECT_EQ(runtime().devices().size(), 3U);
  expect_error(ErrorCode::no_device, {"short.so: the file is truncated"},
               [&] { static_cast<void>(runtime().device("other")); });
}

TEST_F(Plugins, OneFileFoundTwiceIsListedOnce) {
  const Folder folder;
  std::filesystem::create_symlink(PLUGIN_FOLDER "/mock/mock.so", folder / "link.so");
  options.add_plugin_path(PLUGIN_FOLDER "/mock").add_plugin_path(folder / "");
  ASSERT_EQ(runtime().plugins().size(), 1U);
  EXPECT_EQ(runtime().plugins()[0].version, "2.5");
}

TEST_F(Plugins, OfTwoFilesWithOneBackendTheFirstIsUsed) {
  const Folder folder;
  std::filesystem::copy_file(PLUGIN_FOLDER "/mock/mock.so", folder / "copy.so");
  options.add_plugin_path(folder / "");
  ASSERT_EQ(runtime().plugins().size(), 2U);
  EXPECT_EQ(runtime().plugins()[0].skipped_because, "");
  EXPECT_THAT(runtime().plugins()[1].skipped_because, HasSubstr("/mock/mock.so"));
  EXPECT_EQ(runtime().devices().size(), 3U);
  EXPECT_EQ(probe.instances, 1);
}

TEST_F(Plugins, ABackendStartsOnlyWhenASelectorNeedsIt) {
  mock::Probe other;
  options.add_plugin_path(PLUGIN_FOLDER "/other")
      .set_backend_option("other", "probe", address_of(other));
  EXPECT_EQ(runtime().plugins().size(), 2U);
  EXPECT_EQ(probe.instances, 0);
  EXPECT_EQ(runtime().device("mock").id(), cpu);
  EXPECT_EQ(probe.objects, 1);
  EXPECT_EQ(other.instances, 0);
  EXPECT_EQ(runtime().devices().size(), 3U);
  EXPECT_EQ(probe.instances, 1);
  EXPECT_EQ(other.instances, 1);
  drop_runtime();
}

TEST_F(Plugins, ADisabledOneNeverStarts) {
  options.set_backend_option("mock", "enabled", false);
  expect_error(ErrorCode::no_device, {"disabled", "present: none"},
               [&] { static_cast<void>(runtime().device("mock")); });
  EXPECT_EQ(probe.instances, 0);
}

TEST_F(Plugins, OneThatFailsToStartIsSkippedAndLogged) {
  std::vector<std::string> log;
  options.add_plugin_path(PLUGIN_FOLDER "/other")
      .set_log_sink([&](LogLevel, std::string_view message) {
        log.emplace_back(message);
        throw std::runtime_error("a sink's own trouble");
      });
  EXPECT_EQ(runtime().devices().size(), 3U);
  EXPECT_THAT(runtime().plugins()[1].skipped_because, HasSubstr("it has no probe"));
  EXPECT_THAT(log, ElementsAre("mock started", HasSubstr("it has no probe")));
}

TEST_F(Selectors, EachFormFindsItsDeviceInAnyLetterCase) {
  EXPECT_EQ(runtime().device("MOCK").id(), cpu);
  EXPECT_EQ(runtime().device("mock:1").name(), "Small Graphics");
  EXPECT_EQ(runtime().device("mock:bIG gr").id(), second_gpu);
  EXPECT_EQ(runtime().device("Gpu").id(), second_gpu);
  EXPECT_EQ(runtime().device("gpu:1").id(), gpu);
  EXPECT_EQ(runtime().device().id(), second_gpu);
}

TEST_F(Selectors, RequirementsPassDevicesOverWithReasons) {
  const Selection selection = runtime().select({.features = {Feature::int64}});
  EXPECT_EQ(selection.device->id(), gpu);
  std::vector<std::string> reasons;
  for (const PassedOver& each : selection.passed_over)
    reasons.push_back(each.device + " " + each.reason);
  EXPECT_THAT(reasons,
              ElementsAre("mock:0 'gpu' matches only hardware GPUs", "mock:2 it lacks int64"));

  const auto reason = [&](const Requirements& requirements) {
    return runtime().select(cpu, requirements).passed_over.at(0).reason;
  };
  EXPECT_THAT(reason({.memory_size = 1ULL << 40}), HasSubstr("1099511627776"));
  EXPECT_THAT(reason({.subgroup_size = 16}), HasSubstr("subgroups of 16"));
  EXPECT_THAT(reason({.language = "cuda"}), HasSubstr("'cuda'"));
  EXPECT_EQ(reason({.reject = [](const DeviceInfo& info) { return info.name; }}), "Mock Processor");
}

TEST_F(Selectors, AKernelPassesOverDevicesThatDoNotTakeItsLanguage) {
  probe.devices[2].languages = {"opaque"};
  EXPECT_EQ(runtime().compile({"shader", set_source}).device().id(), gpu);
  EXPECT_EQ(Loop(runtime()).device().id(), gpu);
  const auto opaque = KernelDefinition("other", "", "opaque").declare_parameters({});
  EXPECT_EQ(runtime().compile(opaque).device().id(), second_gpu);
  expect_error(ErrorCode::no_device, {"mock:1: it does not take the language 'cuda'"},
               [&] { static_cast<void>(runtime().compile({"third", "", "cuda"})); });
}

TEST_F(Selectors, AnUnknownDeviceListsThosePresent) {
  for (const char* selector : {"mokc", "mock:3", "mock:99999999999999999999999", "mock:nvidia"}) {
    EXPECT_FALSE(runtime().select(selector).device);
    expect_error(ErrorCode::no_device,
                 {selector, "mock:0 (Mock Processor)", "mock:2 (Big Graphics)"},
                 [&] { static_cast<void>(runtime().device(selector)); });
  }
  expect_error(ErrorCode::invalid_argument, {"selector"},
               [&] { static_cast<void>(runtime().device(":1")); });
}

TEST(NoPlugins, IsGivenAsTheReasonForNoDevice) {
  expect_error(ErrorCode::no_device, {"no plugin was found"},
               [] { static_cast<void>(Runtime(RuntimeOptions().set_isolated()).device("cpu")); });
}

}  // namespace
}  // namespace heddle::test
