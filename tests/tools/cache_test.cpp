// The kernel cache, from one run of the command to the next.
#include <filesystem>

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "tools/command.hpp"

namespace heddle::test {
namespace {

class CachedRuns : public Command, public testing::WithParamInterface<Target> {
 protected:
  CachedRuns() : Command(GetParam()) {
    write("k.comp",
          "#version 450\n#extension GL_GOOGLE_include_directive : require\n#include \"gain.glsl\"\n"
          "layout(local_size_x = 2) in;\nlayout(constant_id = 0) const float bias = 0;\n"
          "buffer Y { float y[]; };\n"
          "void main() { uint i = gl_GlobalInvocationID.x; y[i] = gain * cos(y[i]) + bias; }\n");
    write("lib/gain.glsl", "const float gain = 2;\n");
  }

  void expect_run(const char* cache, double result, const Arguments& more = {}) {
    const auto report = nlohmann::json::parse(
        succeed(words("run k.comp -Ilib --groups 1 --arg y=0,0 --print y --json") + more));
    EXPECT_EQ(report["cache"], cache);
    EXPECT_EQ(report["values"]["y"], nlohmann::json({result, result}));
  }
};

INSTANTIATE_TEST_SUITE_P(, CachedRuns, testing::ValuesIn(targets()),
                         testing::PrintToStringParamName());

TEST_P(CachedRuns, ASecondRunComesFromDiskUntilSomethingThatCountsChanges) {
  expect_run("miss", 2);
  expect_run("disk", 2);
  write("lib/gain.glsl", "const float gain = 3;\n");
  expect_run("miss", 3);
  expect_run("miss", 4, words("--arg bias=1"));
  expect_run("disk", 3);
  expect_run("miss", 3, {"--backend-option", target.backend + ".bounds=unchecked"});
  if (!target.is_cpu()) return;
  expect_run("disk", 3, words("--backend-option cpu.threads=1"));
  expect_run(target.value == "scalar" ? "disk" : "miss", 3,
             words("--backend-option cpu.isa=scalar"));
}

class CacheCommand : public Command {
 protected:
  nlohmann::json cache(const std::string& action) {
    return nlohmann::json::parse(succeed({"cache", action, "--json"}));
  }

  const Arguments inspect = {"inspect", input("arguments.comp"), "--json"};
};

TEST_F(CacheCommand, ListsAndClears) {
  EXPECT_THAT(succeed(words("cache list")),
              testing::StartsWith("0 entries, 0 bytes of 1 GiB, in "));
  succeed(inspect);
  EXPECT_EQ(nlohmann::json::parse(succeed(inspect))["cache"], "disk");
  const auto report = cache("list");
  EXPECT_THAT(report["directory"].get<std::string>(), testing::StartsWith(folder + "/.cache/"));
  EXPECT_EQ(report["max_size"], 1 << 30);
  ASSERT_EQ(report["entries"].size(), 2U);
  std::uintmax_t size = 0;
  for (const auto& entry : report["entries"]) {
    EXPECT_EQ(entry["kernel"], "arguments");
    size += std::filesystem::file_size(entry["path"].get<std::string>());
  }
  EXPECT_EQ(report["size"], size);

  std::filesystem::resize_file(report["entries"][1]["path"].get<std::string>(), 40);
  EXPECT_THAT(succeed(words("cache list")),
              testing::ContainsRegex("Z .* module .*not valid.\n.* code .* arguments\n2 entries"));
  EXPECT_EQ(nlohmann::json::parse(succeed(inspect))["cache"], "miss");
  EXPECT_EQ(cache("clear")["removed"], 2);
  EXPECT_EQ(cache("list")["entries"].size(), 0U);
}

TEST_F(CacheCommand, NeedsAKnownAction) {
  expect_failure({"cache"}, 2, {"list or clear"});
  expect_failure(words("cache purge"), 2, {"'purge'", "clear"});
}

TEST_F(CacheCommand, ADirectoryThatCannotBeUsedCostsARunOneWarning) {
  write(".cache", "a file");
  const Outcome outcome = execute(COMMAND, inspect);
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, testing::MatchesRegex("heddle: warning: [^\n]*/.cache/[^\n]*\n"));
  expect_failure(words("cache list"), 2, {"Not a directory"});
}

}  // namespace
}  // namespace heddle::test
