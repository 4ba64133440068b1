// `heddle compare`, `--check`, and what kernels print.
#include <filesystem>

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "tools/command.hpp"

namespace heddle::test {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

class Debugging : public Command {
 protected:
  void SetUp() override {
    if (targets().front().backend == targets().back().backend) {
      GTEST_SKIP() << "it needs both backends";
    }
  }

  /// `body` is line 9.
  void write_kernel(const std::string& body) {
    write("k.comp", R"(#version 450
      #extension GL_KHR_shader_subgroup_basic : require
      #extension GL_EXT_debug_printf : require
      #extension GL_ARB_shader_clock : enable
      layout(local_size_x = 4) in;
      layout(constant_id = 0) const float gain = 1;
      layout(binding = 0) buffer Y { float y[]; };
      void main() { uint i = gl_GlobalInvocationID.x; bool cpu = gl_SubgroupSize == 32;
      )" + body + "\n}");
  }

  Outcome launch(const std::string& command, const std::string& body, const std::string& flags) {
    write_kernel(body);
    return execute(COMMAND, words(command + " k.comp --groups 1 --arg y=0,1,2,3 " + flags));
  }

  const std::string both = "--device cpu,vulkan:llvmpipe ";
};

TEST_F(Debugging, CompareShowsSmallDifferencesAndFailsOnlyBeyondTheTolerance) {
  const std::string body = "y[i] = y[i] * gain + (cpu || i != 2 ? 0 : 1.0 / 4096);";
  const Outcome close = launch("compare", body, both + "--arg gain=2 --print y --save y=y.bin");
  EXPECT_EQ(close.status, 0) << close.err;
  EXPECT_THAT(close.out, StartsWith("cpu:0: y = 0 2 4 6\nvulkan:"));
  for (const char* part :
       {": y = 0 2 4.000244 6\n", "tolerance: 0.0005 absolute",
        "y: 1 of 4 elements differ, 0 beyond", "0.000244 absolute, 6.1e-05 relative, 512 ULP",
        "y[2] = 4.000244, not 4 (tolerated)", "the same in all 4 runs"}) {
    EXPECT_THAT(close.out, HasSubstr(part));
  }
  EXPECT_EQ(read("y.bin").substr(8, 4), std::string("\0\0\x80\x40", 4));

  const Outcome strict = launch("compare", body, both + "--arg gain=2 --ulp-tolerance 511");
  EXPECT_EQ(strict.status, 1);
  EXPECT_THAT(strict.out, HasSubstr("1 beyond the tolerance"));
  EXPECT_THAT(strict.err, HasSubstr("differs from the reference"));
  EXPECT_EQ(launch("compare", body, "--abs-tolerance -1").status, 2);
  EXPECT_EQ(launch("compare", body, "--exact --ulp-tolerance 1").status, 2);
}

TEST_F(Debugging, CompareGivesValidJsonForNanAndForADeviceThatFails) {
  const std::string body = "if (!cpu && i == 1) y[i] = uintBitsToFloat(0x7fc00000u);";
  const Outcome outcome = launch("compare", body, both + "--json --repeat 0");
  EXPECT_EQ(outcome.status, 1);
  const auto buffer = nlohmann::json::parse(outcome.out)["devices"][1]["differences"][0];
  EXPECT_EQ(buffer["max_absolute_error"], "inf");
  EXPECT_EQ(buffer["places"],
            nlohmann::json::parse(
                R"([{"index":1, "path":"y[1]", "offset":4, "expected":1, "found":"nan",
           "tolerated":false}])"));

  const Outcome failed =
      launch("compare", body, "--device vulkan:llvmpipe --device cpu --subgroup-size 32 --json");
  EXPECT_EQ(failed.status, 1);
  auto json = nlohmann::json::parse(failed.out);
  EXPECT_EQ(json["reference"], "cpu:0");
  EXPECT_THAT(json["devices"][0].value("error", ""), HasSubstr("subgroup"));
  EXPECT_EQ(json["devices"][1]["agrees"], true);
}

TEST_F(Debugging, CompareOnOneDeviceShowsWhatVaries) {
  const Outcome outcome =
      launch("compare", "if (i == 3) y[i] = uintBitsToFloat(clock2x32ARB().x >> 2);",
             "--device cpu --exact");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.out, HasSubstr("repeats differ from its first run\n    y: 1 of 4 elements"));
  EXPECT_THAT(outcome.err, HasSubstr("cpu:0 varies from run to run"));
}

TEST_F(Debugging, AFaultIsReportedAndNothingIsPrintedOrSaved) {
  const std::string body = "y[i + 4] = 1;";
  write("settings.toml", R"(devices = ["vulkan", "cpu"])");
  const Outcome text = launch("run", body, "--check --device cpu --print y --save y=y.bin");
  EXPECT_EQ(text.status, 1);
  EXPECT_EQ(text.out, "");
  EXPECT_THAT(text.err, testing::AllOf(HasSubstr("k.comp:9"), HasSubstr("out of bounds")));
  EXPECT_FALSE(std::filesystem::exists(folder + "/y.bin"));

  // With no --device, one that can check is chosen.
  auto json = nlohmann::json::parse(launch("run", body, "--check --json --print y").out);
  EXPECT_FALSE(json.contains("values"));
  EXPECT_EQ(json["reports"][0]["kind"], "out of bounds");
  EXPECT_EQ(json["reports"][0]["length"], 4);
  EXPECT_EQ(json["reports"][0]["count"], 4);
  EXPECT_EQ(json["reports"][0]["sites"][0]["line"], 9);

  const Outcome refused = launch("run", body, "--check --device vulkan");
  EXPECT_NE(refused.status, 0);
  EXPECT_THAT(refused.err, HasSubstr("check"));

  json = nlohmann::json::parse(launch("compare", body, both + "--check --json").out);
  EXPECT_EQ(json["devices"][0]["reports"].size(), 1U);
  EXPECT_EQ(json["devices"][1]["runs"], 4);
}

TEST_F(Debugging, NanIsAFaultOnlyOnRequest) {
  const std::string body = "y[i] = sqrt(y[i] - 1);";
  EXPECT_EQ(launch("run", body, "--check").status, 0);
  EXPECT_EQ(launch("run", body, "--check-nan").status, 1);
  EXPECT_EQ(launch("run", body, "--check=nan").status, 1);
  EXPECT_EQ(launch("run", body, "--check=all").status, 2);
}

TEST_F(Debugging, WhatTheFirstLaunchPrintsComesFirstOrGoesIntoTheJson) {
  const std::string body = R"(if (i > 1) debugPrintfEXT("at %u\n", i); y[i] += 1;)";
  EXPECT_THAT(launch("run", body, "--print y --repeat 2").out,
              StartsWith("at 2\nat 3\ny = 1 2 3 4\nk on cpu:0"));
  EXPECT_EQ(nlohmann::json::parse(launch("run", body, "--json --repeat 2").out)["output"],
            "at 2\nat 3\n");
  EXPECT_THAT(launch("compare", body, both + "--exact").out,
              StartsWith("cpu:0 printed:\nat 2\nat 3\ntolerance: none\n"));
}

TEST_F(Debugging, ATimeoutKeepsTheReportsAndTextSoFar) {
  const std::string body =
      R"(debugPrintfEXT("in\n"); y[i + 4] = 1; while (y[i] < 9) y[i] *= gain;)";
  // This fills the cache, so that the time runs out in the launch.
  write_kernel(body);
  succeed(words("inspect k.comp --check"));
  const Outcome outcome = launch("run", body, "--check --timeout 1.5");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.out, StartsWith("in\n"));
  EXPECT_THAT(outcome.err, testing::AllOf(HasSubstr("out of bounds"), HasSubstr("timed out")));
}

}  // namespace
}  // namespace heddle::test
