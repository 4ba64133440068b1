// What the programs say, as text and as JSON.
#include <filesystem>

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "tools/command.hpp"

namespace heddle::test {
namespace {

using nlohmann::json;
using testing::ContainsRegex;
using testing::HasSubstr;

class Reports : public Command {
 protected:
  json parsed(const Arguments& arguments) {
    return json::parse(succeed(arguments + words("--json")));
  }
};

TEST_F(Reports, HelpHasExamplesAndVersionANumber) {
  EXPECT_THAT(succeed({"--help"}), HasSubstr("inspect"));
  EXPECT_THAT(succeed({"run", "--help"}), HasSubstr("heddle run saxpy.comp"));
  EXPECT_THAT(succeed({"--version"}), ContainsRegex("^heddle [0-9]+\\.[0-9]+\\.[0-9]+\n$"));
}

TEST_F(Reports, HelpIsACommandTooAndEveryCommandsHasExamples) {
  EXPECT_EQ(succeed({"help"}), succeed({"--help"}));
  for (const std::string& name : words("devices run compare inspect conform config cache")) {
    const std::string text = succeed({"help", name});
    EXPECT_EQ(text, succeed({name, "--help"}));
    EXPECT_THAT(text, HasSubstr("Examples:\n  heddle " + name));
  }
  expect_failure(words("help walk"), 2, {"'walk' is not a command"});
}

TEST_F(Reports, DevicesSaysWhichIsChosenAndWhyNotTheOthers) {
  write("settings.toml", "devices = [\"tpu\", \"" + target.selector + "\"]\n");
  const json report = parsed({"devices"});
  EXPECT_THAT(report["chosen"].get<std::string>(), testing::StartsWith(target.backend + ":"));
  EXPECT_EQ(report["passed_over"][0]["selector"], "tpu");
  const std::string text = succeed({"devices"});
  EXPECT_THAT(text, HasSubstr("(chosen)"));
  EXPECT_THAT(text, HasSubstr("passed over tpu: "));
  ASSERT_FALSE(report["devices"].empty());
  for (const json& device : report["devices"]) {
    EXPECT_THAT(text, HasSubstr(device["id"].get<std::string>() + "  " +
                                device["name"].get<std::string>()));
    EXPECT_GE(device["max_workgroup_invocations"], 128);
  }
}

TEST_F(Reports, ConfigGivesEachSettingAndItsOrigin) {
  variables.emplace_back("HEDDLE_DEVICE=gpu");
  const std::string key = "backends." + target.backend + "." + target.option;
  const std::string text = succeed({"config"});
  EXPECT_THAT(text, ContainsRegex("devices = \\[\"gpu\"\\] +# HEDDLE_DEVICE"));
  EXPECT_THAT(text, ContainsRegex(key + " = .*settings.toml:3\n"));
  EXPECT_THAT(text, ContainsRegex("cache.max_size = \"1 GiB\" +# default"));
  EXPECT_EQ(parsed({"config"})["file"], folder + "/settings.toml");

  write("copy.toml", text);
  EXPECT_THAT(succeed(words("config --config copy.toml")), ContainsRegex(key + " = .*copy.toml"));
}

TEST_F(Reports, ConfigWarnsOnceOfATableThatHasNoPlugin) {
  write("settings.toml", "[backends.other]\nlevel = 3\nspeed = 4\n");
  const Outcome outcome = execute(COMMAND, {"config"});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.out, ContainsRegex("backends.other.level = .*3.* # .*toml:2; ignored"));
  EXPECT_EQ(outcome.err, "heddle: warning: " + folder +
                             "/settings.toml:2: no plugin was found for [backends.other]\n");
}

TEST_F(Reports, ConfigIsStillTomlWithPluginPathsFromTwoOrigins) {
  write("settings.toml", "plugin_paths = ['one']\n");
  for (const char* name : {"one/empty", "two/empty"}) write(name, "");
  variables.push_back("HEDDLE_PLUGIN_PATH=" + folder + "/two");
  const std::string text = succeed({"config"});
  EXPECT_THAT(text, ContainsRegex("/two\"\\] +# HEDDLE_PLUGIN_PATH"));
  write("copy.toml", text);
  EXPECT_THAT(succeed(words("config --config copy.toml")), HasSubstr(folder + "/one"));
}

TEST_F(Reports, InspectGivesParametersAndLayouts) {
  const std::string text = succeed({"inspect", input("parameters.comp")});
  for (const char* line : {"binding 0.0: uniform, read\n", "binding 0.1: storage, unused\n",
                           "binding 1.2: storage, write\n  block Result sink\n",
                           "mat2 turn +offset 0, column stride 4, row stride 16\n",
                           "float\\[2\\] weights +offset 32, stride 16\n", "push constants\n",
                           "constant 3: float gain, by default 0.5\n"}) {
    EXPECT_THAT(text, ContainsRegex(line));
  }
  const json report = parsed({"inspect", input("identity.comp"), "-DT=Particle"});
  const json& array = report["bindings"][0]["views"][0]["members"][0];
  EXPECT_EQ(array["stride"], 32);
  EXPECT_EQ(array["element"]["members"][2]["offset"], 16);
}

TEST_F(Reports, InspectTakesSpecialisationConstants) {
  const json report = parsed({"inspect", input("specialised_size.comp"), "--arg", "width=48"});
  EXPECT_EQ(report["workgroup_size"], json({48, 1, 1}));
  EXPECT_EQ(report["shared_memory_size"], 2 * 48 * 4);
}

TEST_F(Reports, InspectShowsTheCpusPlanAndCode) {
  const Arguments line = {"inspect", input("arguments.comp")};
  expect_failure(line + words("--dump poetry"), 2, {"poetry"});
  if (!target.is_cpu()) GTEST_SKIP() << "the CPU plugin is not built";

  const json report = parsed(line + words("--subgroup-size 8 --option dump=llvm"));
  EXPECT_EQ(report["subgroup_size"], 8);
  EXPECT_EQ(report["plan"]["strategy"], target.value);
  EXPECT_THAT(report["plan"]["dump.llvm"].get<std::string>(), HasSubstr("define "));

  const std::string text =
      succeed(line + words("--dump ir,llvm,asm --backend-option cpu.isa=scalar"));
  for (const char* part : {"strategy +scalar\n", "--- ir ---", "--- llvm ---", "--- asm ---"}) {
    EXPECT_THAT(text, ContainsRegex(part));
  }
}

TEST_F(Reports, RunGivesOneObjectWithTimesAndValues) {
  // The kernel's name comes from the file's, and must stay text.
  const std::string name = "a \"quoted\" \\ \xff";
  std::filesystem::copy_file(input("identity.comp"), folder + "/" + name + ".comp");
  const Arguments line = Arguments{"run", name + ".comp"} +
                         words("--groups 1 -DT=float --arg data=0.1,nan,-inf,1e30 --print data");
  EXPECT_FALSE(parsed(line).contains("median_ms"));

  const json report = parsed(line + words("--repeat 4"));
  EXPECT_EQ(report["kernel"], "a \"quoted\" \\ \ufffd");
  EXPECT_THAT(report["device"].get<std::string>(), testing::StartsWith(target.backend + ":"));
  EXPECT_EQ(report["cache"], "disk");
  EXPECT_GT(report["compile_ms"], 0);
  EXPECT_EQ(report["repeat"], 4);
  EXPECT_GT(report["min_ms"], 0);
  EXPECT_GE(report["median_ms"], report["min_ms"]);
  EXPECT_LE(report["median_ms"], report["max_ms"]);
  EXPECT_EQ(report["values"]["data"], json({0.1, "nan", "-inf", 1e30}));
}

TEST_F(Reports, TheBenchmarkGivesATableAndJsonForTheChosenKernels) {
  if (targets().front().backend == targets().back().backend)
    GTEST_SKIP() << "it needs both plugins";
  const Outcome outcome = execute(
      BENCHMARK, words("--small --json --isa scalar --on cpu,lavapipe,openmp saxpy reduce"));
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.err, HasSubstr("geometric mean"));

  const json report = json::parse(outcome.out);
  ASSERT_EQ(report["kernels"].size(), 2U);
  double product = 1;
  for (const json& kernel : report["kernels"]) {
    const json& results = kernel["results"];
    product *=
        results["lavapipe"]["median_ms"].get<double>() / results["cpu"]["median_ms"].get<double>();
  }
  EXPECT_NEAR(report["contenders"]["lavapipe"]["geometric_mean"].get<double>() / std::sqrt(product),
              1, 1e-9);

  EXPECT_TRUE(report["skipped"].contains("openmp")) << "it has no scalar build";
  EXPECT_EQ(execute(BENCHMARK, {"saxby"}).status, 2);
  EXPECT_EQ(execute(BENCHMARK, words("--isa avx9 saxpy")).status, 2);
}

TEST_F(Reports, EachSuiteOfTheBenchmarkGetsRightResultsFromEachContender) {
  if (targets().front().backend == targets().back().backend)
    GTEST_SKIP() << "it needs both plugins";
  const auto expect_times = [&](const std::string& line, const Arguments& timed) {
    const Outcome outcome = execute(BENCHMARK, words("--small --turns 1 --json --suite " + line));
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    const json results = json::parse(outcome.out)["kernels"].at(0)["results"];
    for (const std::string& name : timed) {
      EXPECT_GT(results.at(name).at("median_ms").get<double>(), 0) << line << ", " << name;
    }
  };
  expect_times("threads matmul", {"1"});
  expect_times("checking matmul", {"cpu", "checked"});
  expect_times("launch", {"cpu", "chain", "graph"});
  expect_times("startup --on cpu,lavapipe saxpy", {"cpu", "lavapipe"});
  expect_times("command", {"cpu"});
  expect_times("vulkan saxpy", {"bare", "heddle"});
  expect_times("chain", {"bare", "recorded", "heddle", "graph"});
  expect_times("transfers", {"heddle"});
  expect_times("lambdas", {"glsl", "lambda"});
  expect_times("algorithms", {"heddle"});
  expect_times("group", {"cpu", "group", "vulkan"});
#if HAS_OPENMP_PEER
  expect_times("kernels --on cpu,openmp", {"openmp"});
  expect_times("styles --on openmp", {"openmp"});
#endif
#if !defined(HEDDLE_SANITIZED)
  expect_times("kernels --on pocl saxpy", {"pocl"});
#endif
}

TEST_F(Reports, ARunOnTheCpuDoesNotStartVulkan) {
  if (targets().front().backend == targets().back().backend)
    GTEST_SKIP() << "it needs both plugins";
  write("k.comp", "#version 450\nvoid main() {}");
  // A backend looks at its options' values as it starts.
  const Arguments line =
      words("run k.comp --groups 1 --backend-option vulkan.bounds=never --device");
  succeed(line + Arguments{"cpu"});
  expect_failure(line + Arguments{"vulkan"}, 2, {"bounds must be checked or unchecked"});
}

}  // namespace
}  // namespace heddle::test
