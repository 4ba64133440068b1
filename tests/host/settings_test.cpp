#include <cstdlib>

#include "host/fixture.hpp"

namespace heddle::test {
namespace {

constexpr std::array variables{"HEDDLE_CONFIG", "HEDDLE_DEVICE", "HEDDLE_PLUGIN_PATH",
                               "XDG_CONFIG_HOME"};

class Settings : public HostTest {
 protected:
  Settings() { clear_environment(); }
  ~Settings() override { clear_environment(); }

  static void clear_environment() {
    for (const char* name : variables) unsetenv(name);
  }

  void use(const std::string& text) {
    drop_runtime();
    options.set_configuration_file(folder.write("heddle.toml", text));
  }

  void expect_refused(const std::string& text, const std::vector<std::string>& parts) {
    use(text);
    expect_error(ErrorCode::invalid_setting, parts,
                 [&] { static_cast<void>(runtime().devices()); });
  }

  /// "value from origin".
  std::string setting(const std::string& key) {
    for (const Setting& each : runtime().settings()) {
      if (each.key == key) return each.value + " from " + each.origin;
    }
    return "unset";
  }

  Folder folder;
  const std::string file = folder / "heddle.toml";
};

TEST_F(Settings, NoFileIsNeeded) {
  EXPECT_FALSE(runtime().configuration_file());
  EXPECT_EQ(setting("devices"), R"(["gpu", "cpu"] from default)");
}

TEST_F(Settings, AFileSavedOnWindowsWorksAsACleanOne) {
  use("\xEF\xBB\xBF# Notes\r\ndevices = [\"absent\", \"MOCK:small\"]\r\n");
  EXPECT_EQ(runtime().device().id(), gpu);
  EXPECT_EQ(setting("devices"), R"(["absent", "MOCK:small"] from )" + file + ":2");
}

TEST_F(Settings, BackendOptionsReachThePluginAsTextAndTheApplicationWins) {
  use("[backends.mock]\nthreads = 0x10\nfast = true\nlabel = 'file'\nenabled = true\n"
      "[backends.absent]\nanything = [1]\n");
  options.set_backend_option("Mock", "label", "co\"de");
  EXPECT_EQ(runtime().devices().size(), 3U);
  EXPECT_EQ(
      probe.options,
      (sdk::Pairs{
          {"threads", "16"}, {"fast", "true"}, {"probe", address_of(probe)}, {"label", "co\"de"}}));
  EXPECT_EQ(setting("backends.mock.label"), R"("co\"de" from application)");
}

TEST_F(Settings, MistakesGiveTheFileTheLineAndTheNearestName) {
  expect_refused("\ndevics = []", {file + ":2", "'devics'", "did you mean 'devices'"});
  expect_refused("[backend.mock]", {file + ":1", "did you mean 'backends'"});
  expect_refused("[cache]\n\nmaxsize = 1", {file + ":3", "'cache.maxsize'", "'max_size'"});
  expect_refused("[kernels.blur]\ndevcie = 'cpu'", {file + ":2", "did you mean 'device'"});
  expect_refused("[backends.mock]\nthraeds = 2",
                 {file + ":2", "'backends.mock.thraeds'", "'threads'"});
  expect_refused("[backends.mock]\nzzz = 2", {"probe, threads, fast, label, enabled"});
}

TEST_F(Settings, WrongValuesGiveTheFileAndTheLine) {
  expect_refused("\n\ndevices = [", {file + ":3"});
  expect_refused("devices = [cpu]", {file + ":1", "needs quotes"});
  expect_refused("devices = [1]", {file + ":1", "list of strings"});
  expect_refused("devices = []", {file + ":1", "at least one"});
  expect_refused("devices = ['mock:']", {file + ":1", "'mock:'"});
  expect_refused("bounds = 'off'", {file + ":1", "unchecked"});
  expect_refused("backends = 1", {file + ":1", "table"});
  expect_refused("[cache]\nmax_size = '1 parsec'", {file + ":2", "size"});
  expect_refused("[backends.mock]\nenabled = 'no'", {file + ":2", "true or false"});
  expect_refused("[backends.mock]\nthreads = 0",
                 {file + ":2", "backends.mock.threads must be above 0"});
  expect_refused(std::string(2 << 20, '#'), {file, "1 MiB"});
}

TEST_F(Settings, AFileThatWasAskedForMustExist) {
  expect_error(ErrorCode::unreadable_file, {file}, [&] { Runtime{file}; });
  setenv("HEDDLE_CONFIG", file.c_str(), 1);
  expect_error(ErrorCode::unreadable_file, {"HEDDLE_CONFIG", file}, [] { Runtime(); });
}

TEST_F(Settings, ASelectorThatMatchesNothingSaysWhereItWasSet) {
  use("devices = 'mcok'\n[kernels.sample]\ndevice = 'mock:9'\n");
  const auto choose = [&] { static_cast<void>(runtime().device()); };
  expect_error(ErrorCode::no_device, {file + ":1: ", "nearest name is 'mock'"}, choose);
  expect_error(ErrorCode::no_device, {file + ":3: "},
               [&] { static_cast<void>(runtime().device_for_kernel("sample")); });
  drop_runtime();
  options.set_isolated(false);
  setenv("HEDDLE_DEVICE", "absent", 1);
  expect_error(ErrorCode::no_device, {"HEDDLE_DEVICE: no device matches 'absent'"}, choose);
}

TEST_F(Settings, AMisspeltBackendIsWarnedOfOnceAndAnAbsentOneIsNot) {
  use("[backends.mokc]\na = 1\nb = 2\n[backends.rock]\na = 1\n[backends.metal]\na = 1\n");
  std::vector<std::string> warnings;
  options.set_log_sink([&](LogLevel level, std::string_view message) {
    if (level == LogLevel::warning) warnings.emplace_back(message);
  });
  static_cast<void>(runtime());
  drop_runtime();
  EXPECT_THAT(
      warnings,
      ElementsAre(
          file +
          ":2: ignoring 'backends.mokc', since there is no such backend; did you mean 'mock'?"));
}

TEST_F(Settings, AKernelsSectionChoosesItsDeviceAndBoundsUnlessTheCodeDoes) {
  use("devices = 'mock:1'\n[kernels.sample]\ndevice = 'mock:0'\nbounds = 'unchecked'\n");
  EXPECT_EQ(runtime().compile({"other", set_source}).device().id(), gpu);
  EXPECT_TRUE(probe.check_bounds);
  EXPECT_EQ(runtime().compile({"sample", set_source}).device().id(), cpu);
  EXPECT_FALSE(probe.check_bounds);
  EXPECT_EQ(setter(second_gpu).device().id(), second_gpu);
  compile(cpu, set_source, {}, KernelConfiguration().set_bounds(Bounds::checked));
  EXPECT_TRUE(probe.check_bounds);
}

TEST_F(Settings, TheFirstFileFoundIsRead) {
  options.set_isolated(false);
  const std::string user = folder.write("xdg/heddle/heddle.toml", "");
  setenv("XDG_CONFIG_HOME", (folder / "xdg").c_str(), 1);
  EXPECT_EQ(Runtime(options).configuration_file(), user);
  const std::string named = folder.write("named.toml", "");
  setenv("HEDDLE_CONFIG", named.c_str(), 1);
  EXPECT_EQ(Runtime(options).configuration_file(), named);
  EXPECT_FALSE(Runtime(RuntimeOptions().set_isolated()).configuration_file());
  use("");
  EXPECT_EQ(runtime().configuration_file(), file);
}

TEST_F(Settings, TheEnvironmentOverridesTheFile) {
  use("devices = 'mock:0'\n[kernels.sample]\ndevice = 'mock:0'\n");
  options.set_isolated(false);
  setenv("HEDDLE_DEVICE", "absent, mock:2", 1);
  EXPECT_EQ(runtime().device().id(), second_gpu);
  EXPECT_EQ(runtime().device_for_kernel("sample").id(), second_gpu);
  EXPECT_EQ(setting("devices"), R"(["absent", "mock:2"] from HEDDLE_DEVICE)");
}

TEST_F(Settings, PluginPathsAreRelativeToTheFileAndComeAfterTheEnvironments) {
  use("plugin_paths = ['near']");
  std::filesystem::create_directory(folder / "near");
  std::filesystem::copy_file(PLUGIN_FOLDER "/other/other.so", folder / "near/other.so");
  options.set_isolated(false);
  setenv("HEDDLE_PLUGIN_PATH", ":" PLUGIN_FOLDER "/other:", 1);
  const std::vector<PluginInfo> plugins = runtime().plugins();
  ASSERT_GE(plugins.size(), 3U);
  EXPECT_EQ(plugins[1].path, PLUGIN_FOLDER "/other/other.so");
  EXPECT_EQ(plugins[2].path, folder / "near/other.so");
  EXPECT_THAT(plugins[2].skipped_because, HasSubstr(plugins[1].path));
}

}  // namespace
}  // namespace heddle::test
