// Each mistake gets one clear message, and the exit status for its kind.
#include <gmock/gmock.h>

#include "tools/command.hpp"

namespace heddle::test {
namespace {

using testing::HasSubstr;

class Messages : public Command {
 protected:
  static Arguments run(const std::string& rest) {
    return Arguments{"run", input("arguments.comp")} + words(rest);
  }

  /// A right call, and more.
  static Arguments run_with(const std::string& rest) {
    return run("--groups 1 --arg y=iota:4 --arg multiplier=3 " + rest);
  }
};

TEST_F(Messages, AWrongCallNamesTheFlag) {
  expect_failure({}, 2, {"devices, run, compare, inspect, conform, config or cache"});
  expect_failure({"fly", "k.comp"}, 2, {"'fly' is not a command", "devices, run"});
  expect_failure({"--json", "devices"}, 2, {"'--json' is not a command"});
  expect_failure(run_with("--colour red"), 2, {"'--colour' was not expected", "run --help"});
  expect_failure({"run", "--groups", "1"}, 2, {"FILE"});
  expect_failure(words("run absent.comp --groups 1"), 2, {"absent.comp"});
  expect_failure(run("--arg y=1"), 2, {"--groups or --threads"});
  expect_failure(run("--groups 1,2,3,4"), 2, {"--groups", "three"});
  expect_failure(run("--threads=-1"), 2, {"--threads", "-1"});
  expect_failure(run_with("--groups 2"), 2, {"--groups is given twice"});
  for (const char* wrong : {"--threads 4", "--colour", "--repeat 0", "--timeout 0",
                            "--timeout soon", "--block 0", "-O 9", "--subgroup-size x", "--arg y",
                            "--option =1", "--save y", "--backend-option isa=avx2"}) {
    expect_failure(run_with(wrong), 2, {words(wrong).front()});
  }
}

TEST_F(Messages, AMissingArgumentIsNamed) {
  expect_failure(run("--groups 1 --arg multiplier=3"), 2, {"arguments", "'y'"});
  expect_failure(run("--groups 1 --arg y=1"), 2, {"arguments", "multiplier"});
}

TEST_F(Messages, AMisspeltNameGetsTheNearest) {
  expect_failure(run_with("--arg incremnet=5"), 2, {"incremnet", "increment"});
  expect_failure(run_with("--print multiplyer"), 2, {"--print multiplyer", "multiplier"});
}

TEST_F(Messages, AWrongValueNamesItsArgument) {
  expect_failure(run("--groups 1 --arg y=1,-2 --arg multiplier=3"), 2, {"--arg y", "-2", "uint"});
  expect_failure(run("--groups 1 --arg y=1 --arg multiplier=0.5"), 2, {"multiplier", "0.5"});
  expect_failure(run_with("--arg increment=1,2"), 2, {"increment", "1 number, not 2"});
  expect_failure(run_with("--arg y=1"), 2, {"y", "twice"});
  expect_failure(run_with("--arg Y=1"), 2, {"y", "twice"});
  expect_failure(run_with("--print multiplier"), 2, {"multiplier", "not a buffer"});
  expect_failure(run_with("--block 8"), 2, {"8", "4"});
}

TEST_F(Messages, ADamagedDataFileIsNamed) {
  write("cut.npy", "\x93NUMPY\x01");
  write("text.png", "not a picture");
  expect_failure(run("--groups 1 --arg y=cut.npy"), 2, {"cut.npy", "truncated"});
  expect_failure(run("--groups 1 --arg y=text.png"), 2, {"text.png", "not a PNG"});
}

TEST_F(Messages, TwelveByteElementsDoNotFitAnArrayOfVec3) {
  write("packed.bin", std::string(60, '\0'));
  expect_failure(Arguments{"run", input("vec3_stride.comp")} +
                     words("--groups 1 --arg points=packed.bin --arg y=zeros:6"),
                 2, {"points", "60 bytes", "vec3", "16 bytes apart"});
}

TEST_F(Messages, ABufferLargerThanTheMachineIsRefused) {
  expect_failure(run("--groups 1 --arg multiplier=3 --arg y=iota:1000000x1000000x100"), 1,
                 {"400000000000000"});
}

TEST_F(Messages, ACompileErrorGivesItsFileAndLine) {
  write("dossier été/broken.glsl", "\n\nfloat f() { return missing; }\n");
  write("dossier été/main.comp",
        "#version 450\n#extension GL_GOOGLE_include_directive : require\n"
        "#include \"broken.glsl\"\nvoid main() {}\n");
  expect_failure({"inspect", "dossier été/main.comp"}, 1, {"dossier été/broken.glsl:3", "missing"});
}

TEST_F(Messages, AnUnknownDeviceListsThosePresent) {
  Arguments parts = {"tpu"};
  for (const Target& each : targets()) parts.push_back(each.backend + ":0");
  expect_failure(run_with("--device tpu"), 2, parts);
}

TEST_F(Messages, AMisspeltSettingGivesItsFileItsLineAndTheNearestName) {
  write("mes réglages.toml", "# mine\r\n\r\ndevcies = [\"cpu\"]\r\n");
  expect_failure({"config", "--config", "mes réglages.toml"}, 2,
                 {"mes réglages.toml:3", "devcies", "devices"});

  write("settings.toml", "[backends." + target.backend + "]\n" + target.option + "x = 1\n");
  expect_failure(run_with("--device " + target.selector), 2,
                 {"settings.toml:2", target.option + "x", "'" + target.option + "'"});
}

TEST_F(Messages, ConfigRefusesAValueThatItsBackendWould) {
  const std::string key = target.backend + "." + target.option;
  expect_failure({"config", "--backend-option", key + "=wrong"}, 2,
                 {"command line: ", key, "wrong"});
}

TEST_F(Messages, ABrokenPluginIsReportedOnceAndTheOthersWork) {
  write("plug ins/heddle-broken.so", "not a library");
  variables.push_back("HEDDLE_PLUGIN_PATH=" + folder + "/plug ins");

  const Outcome ran = execute(COMMAND, run_with("--print y"));
  EXPECT_EQ(ran.status, 0);
  EXPECT_EQ(ran.out, "y = 1 4 7 10\n");
  EXPECT_THAT(ran.err, HasSubstr("heddle-broken.so"));
  EXPECT_EQ(std::ranges::count(ran.err, '\n'), 1) << ran.err;

  const std::string listing = succeed({"devices"});
  EXPECT_THAT(listing, HasSubstr(target.backend + ":0"));
  EXPECT_THAT(listing, HasSubstr("skipped plugin " + folder + "/plug ins/heddle-broken.so: "));
}

}  // namespace
}  // namespace heddle::test
