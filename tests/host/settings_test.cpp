#include <cstdlib>

#include <heddle/cache.hpp>

#include "host/fixture.hpp"

namespace heddle::test {
namespace {

constexpr std::array variables{
    "HEDDLE_CONFIG",  "HEDDLE_DEVICE", "HEDDLE_PLUGIN_PATH", "XDG_CONFIG_HOME", "HEDDLE_CACHE_DIR",
    "XDG_CACHE_HOME", "HOME"};

class Settings : public HostTest {
 protected:
  Settings() {
    for (const char* name : variables) {
      if (const char* value = getenv(name)) saved.emplace_back(name, value);
      unsetenv(name);
    }
  }

  ~Settings() override {
    for (const char* name : variables) unsetenv(name);
    for (const auto& [name, value] : saved) setenv(name.c_str(), value.c_str(), 1);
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

  TextPairs saved;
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
  for (const std::string size : {"-1", "'-1 MB'", "'1e30 TB'", "'MiB'", "'1 MiB more'", "true"}) {
    expect_refused("[memory]\npool_size = " + size, {file + ":2", "'memory.pool_size'", "size"});
  }
  expect_refused("[cache]\ndisk = 'no'", {file + ":2", "true or false"});
  expect_refused("[cache]\ndirectory = ''", {file + ":2", "a path"});
  expect_refused("[backends.mock]\nenabled = 'no'", {file + ":2", "true or false"});
  expect_refused("[backends.mock]\nthreads = 0",
                 {file + ":2", "backends.mock.threads must be above 0"});
  expect_refused(std::string(2 << 20, '#'), {file, "1 MiB"});
}

TEST_F(Settings, SizesHaveDecimalAndBinaryUnits) {
  const std::pair<std::string, std::uint64_t> sizes[] = {
      {"0", 0}, {"'12'", 12}, {"'2kb'", 2000}, {"'1.5 GiB'", 3U << 29}, {"'1 TB'", 1e12}};
  for (const auto& [text, bytes] : sizes) {
    use("cache.max_size = " + text);
    EXPECT_EQ(runtime().cache().max_size(), bytes) << text;
  }
}

TEST_F(Settings, TheApplicationsSizesWinOverTheFiles) {
  use("memory.pool_size = '1 MB'\ncache.max_size = 5\n");
  EXPECT_EQ(setting("memory.pool_size"), R"("1 MB" from )" + file + ":1");
  drop_runtime();
  options.set_pool_size(0).set_cache_max_size(3 << 20);
  EXPECT_EQ(setting("memory.pool_size"), "0 from application");
  EXPECT_EQ(setting("cache.max_size"), R"("3 MiB" from application)");
}

TEST_F(Settings, TheCacheDirectoryComesFromTheStrongestOrigin) {
  const auto directory = [&] {
    const auto own = Runtime(options).cache().directory();
    return own ? std::filesystem::path(*own).parent_path().string() : "none";
  };
  options.set_isolated(false);
  use("");
  EXPECT_EQ(directory(), "none");
  setenv("HOME", (folder / "home \xff").c_str(), 1);
  setenv("XDG_CACHE_HOME", "relative", 1);
  EXPECT_EQ(directory(), folder / "home \xff/.cache/heddle");
  setenv("XDG_CACHE_HOME", (folder / "xdg").c_str(), 1);
  EXPECT_EQ(directory(), folder / "xdg/heddle");
  EXPECT_FALSE(Runtime(RuntimeOptions().set_isolated()).cache().directory());
  use("cache.directory = 'near'");
  EXPECT_EQ(directory(), folder / "near");
  setenv("HEDDLE_CACHE_DIR", "here", 1);
  EXPECT_EQ(directory(), std::filesystem::current_path() / "here");
  options.set_cache_directory(folder / "chosen");
  EXPECT_EQ(directory(), folder / "chosen");
}

TEST_F(Settings, AFileThatWasAskedForMustExist) {
  expect_error(ErrorCode::unreadable_file, {file},
               [&] { Runtime{RuntimeOptions().set_configuration_file(file)}; });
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
