#include <csignal>
#include <filesystem>
#include <thread>

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "cli/data/npy.hpp"
#include "cli/data/png.hpp"
#include "tools/command.hpp"

namespace heddle::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Run : public Command {
 protected:
  static Arguments identity(const std::string& type, const std::string& value) {
    return {"run",   input("identity.comp"), "--groups", "1", "-DT=" + type,
            "--arg", "data=" + value};
  }

  static Arguments parameters(const std::string& rest) {
    return Arguments{"run", input("parameters.comp"), "--groups", "1"} + words(rest);
  }

  std::string echo(const std::string& type, const std::string& value) {
    return succeed(identity(type, value) + words("--print data"));
  }
};

TEST_F(Run, PrintsNumbersThatReadBackExactly) {
  EXPECT_EQ(echo("float", "1,2.5,0.1,16777216,3.4028235e38,-inf"),
            "data = 1 2.5 0.1 16777216 3.4028235e+38 -inf\n");
  EXPECT_EQ(echo("double", "0.30000000000000004"), "data = 0.30000000000000004\n");
  EXPECT_EQ(echo("uint64_t", "18446744073709551615"), "data = 18446744073709551615\n");
  EXPECT_EQ(echo("int", "zeros:0"), "data =\n");
}

TEST_F(Run, ABufferGoesByAnyOfItsNames) {
  for (const std::string name : {"Result", "sink", "result", "1.2"}) {
    EXPECT_EQ(
        succeed(parameters("--arg " + name + "=zeros:4 --arg turn=1,2,3,4 --arg weights=5,6 " +
                           "--arg shift=-7,8,-9 --print " + name)),
        name + " = 0.5 2 6 -9\n");
  }
}

TEST_F(Run, TakesConstantsAndWholeBlocks) {
  EXPECT_EQ(succeed(parameters("--arg result=zeros:4 --arg gain=2.5 --arg negate=true "
                               "--arg scene=iota:6 --arg Params=1,2,3 --print result")),
            "result = -2.5 1 5 3\n");
}

TEST_F(Run, PrintsThroughAnotherViewOfTheBinding) {
  EXPECT_EQ(succeed(Arguments{"run", input("shared_binding.comp")} +
                    words("--groups 0 --arg singles=iota:6 --arg 1=0 --print quads")),
            "quads = 0 1 2 3\n");
}

TEST_F(Run, ABindingsNumberTakesNoSideAmongViewsThatDisagree) {
  write("two.comp", R"(#version 450
    layout(binding = 0) buffer F { float f[]; };
    layout(binding = 0) buffer U { uint u[]; };
    void main() { u[0] += 1; })");
  const Arguments run = words("run two.comp --groups 1");
  expect_failure(run + words("--arg 0=1,2,3"), 2, {"--arg 0", "'f' (float[]) or 'u' (uint[])"});
  expect_failure(run + words("--arg 0=zeros:2 --print 0"), 2, {"--print 0", "'f'", "'u'"});
  EXPECT_EQ(succeed(run + words("--arg 0=zeros:2 --save 0=out.bin --print u")), "u = 1 0\n");
  EXPECT_EQ(succeed(run + words("--arg 0=out.bin --print u")), "u = 2 0\n");
}

TEST_F(Run, RandomArgumentsRepeatUntilTheSeedChanges) {
  const Arguments line = identity("uint", "random:4") + words("--print data");
  EXPECT_EQ(succeed(line), succeed(line));
  EXPECT_NE(succeed(line), succeed(line + words("--seed 2")));
}

TEST_F(Run, SavedFilesKeepTheirShapeAndReadBack) {
  succeed(identity("vec3", "iota:1x2x3") +
          words("--save data=été.npy --save data=été.PNG --save data=été.bin"));
  const cli::Array array = cli::parse_npy(cli::as_bytes(read("été.npy")));
  EXPECT_THAT(array.shape, ElementsAre(1, 2, 3));
  EXPECT_EQ(array.type, ScalarType::float32);
  EXPECT_THAT(cli::parse_png(cli::as_bytes(read("été.PNG"))).shape, ElementsAre(1, 2, 3));
  EXPECT_EQ(read("été.bin").size(), 32U);
  for (const char* name : {"/été.npy", "/été.PNG", "/été.bin"}) {
    EXPECT_EQ(echo("vec3", folder + name), "data = 0 1 2 3 4 5\n") << name;
  }
}

TEST_F(Run, StructsPassThroughAsNumPyWroteThem) {
  const std::string records = input("../files/records.npy");
  EXPECT_EQ(succeed(identity("Particle", records) + words("--print data --save data=out.npy")),
            "data = 1 2 3 4 5 6 7 8 9 10\n");
  std::filesystem::copy_file(records, folder + "/in.npy");
  EXPECT_EQ(read("out.npy"), read("in.npy"));
}

TEST_F(Run, ASixteenBitPictureStaysSixteenBit) {
  succeed(identity("float", input("../files/grey_16.png")) + words("--save data=out.png"));
  EXPECT_EQ(echo("uint", "out.png"), "data = 0 258 65535\n");
}

TEST_F(Run, ClippingAPictureGivesAWarning) {
  const Outcome outcome =
      execute(COMMAND, identity("int", "iota:20x13") + words("--save data=a.png"));
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, HasSubstr("warning: a.png: 4 of 260 numbers were clipped"));
}

TEST_F(Run, SavesTheFirstLaunchEvenOverItsOwnInput) {
  succeed(identity("uint", "1,2,3,4") + words("--save data=y.npy"));
  EXPECT_THAT(
      succeed(Arguments{"run", input("arguments.comp")} +
              words("--groups 1 --arg y=y.npy --arg multiplier=2 --save y=y.npy --repeat 5")),
      HasSubstr(" ms over 5 launches"));
  EXPECT_EQ(echo("uint", "y.npy"), "data = 3 5 7 9\n");
}

TEST_F(Run, AWrongSaveIsRefusedBeforeAnyFileIsWritten) {
  write("kept.npy", "precious");
  const Arguments line = identity("float", "1,2") + words("--save data=kept.npy --save");
  expect_failure(line + words("data=absent/a.npy"), 2, {"absent/a.npy", "cannot write"});
  expect_failure(line + words("data=a.png"), 2, {"a.png", "HEIGHTxWIDTH"});
  expect_failure(line + words("data=a.txt"), 2, {"a.txt", ".npy, .png or .bin"});
  expect_failure(line + words("data=./kept.npy"), 2, {"another --save"});
  EXPECT_EQ(read("kept.npy"), "precious");
}

TEST_F(Run, FindsIncludesInFoldersWithSpacesAndAccents) {
  write("mes noyaux/près.glsl", "const uint near = 1u;\n");
  write("en-têtes divers/loin.glsl", "const uint far = 20u;\n");
  write("mes noyaux/où.comp", R"(#version 450
    #extension GL_GOOGLE_include_directive : require
    #include "près.glsl"
    #include "loin.glsl"
    layout(binding = 0) buffer Y { uint y[]; };
    void main() { y[gl_LocalInvocationIndex] = near + far + HUNDREDS + 1000u * FLAG; })");
  EXPECT_EQ(
      succeed(Arguments{"run", "-I", "en-têtes divers", "mes noyaux/où.comp"} +
              words("-D HUNDREDS=300u -DFLAG -O3 --block 1,2 --groups 1 --arg y=0,0,0 --print y")),
      "y = 1321 1321 0\n");
}

TEST_F(Run, TakesHlslByItsExtension) {
  write("double.hlsl", R"(
    RWStructuredBuffer<float> values : register(u0);
    [numthreads(2, 1, 1)] void twice(uint3 id : SV_DispatchThreadID) { values[id.x] *= 2; })");
  EXPECT_EQ(
      succeed(words("run double.hlsl --entry twice --threads 2 --arg values=1,3 --print values")),
      "values = 2 6\n");
}

TEST_F(Run, SpirvWithoutNamesTakesItsArgumentsByNumber) {
  const Arguments line = Arguments{"run", input("nameless.spv")} +
                         words("--groups 1 --arg 0=iota:4 --arg constant:0=5 --print 0");
  expect_failure(line, 2, {"'push constants'"});
  EXPECT_EQ(succeed(line + Arguments{"--arg", "push constants=10"}), "0 = 5 15 25 35\n");
}

TEST_F(Run, TheTimeoutEndsAKernelThatWouldRunForYears) {
  // Many groups as well as a long loop, since lavapipe cuts loops short.
  expect_failure(Arguments{"run", input("long_loop.comp")} +
                     words("--groups 65535,65535 --arg y=zeros:4 --arg steps=4000000000 "
                           "--print y --timeout 1.5"),
                 1, {"long_loop.comp: timed out after 1.5 s"});
  EXPECT_EQ(succeed(identity("int", "1") + words("--print data --timeout 1e30")), "data = 1\n");
}

TEST_F(Run, CtrlCCancelsTheLaunchAndKeepsOnlyTheTrace) {
  // The tests themselves may be a background job, which ignores it.
  const auto earlier = std::signal(SIGINT, SIG_DFL);
  const auto interrupt = [&](int child) {
    while (!std::filesystem::exists(folder + "/.cache")) std::this_thread::yield();
    std::this_thread::sleep_for(std::chrono::seconds(2));
    kill(child, SIGINT);
  };
  const Outcome outcome =
      execute(COMMAND,
              Arguments{"run", input("long_loop.comp")} +
                  words("--groups 65535,65535 --arg y=zeros:4 --arg steps=4000000000 "
                        "--save y=y.npy --trace trace.json"),
              interrupt);
  std::signal(SIGINT, earlier);
  EXPECT_EQ(outcome.status, -SIGINT);
  EXPECT_THAT(outcome.err, testing::HasSubstr("long_loop.comp: interrupted while"));
  EXPECT_FALSE(std::filesystem::exists(folder + "/y.npy"));
  if (target.is_cpu() && outcome.err.ends_with("running\n")) {
    EXPECT_THAT(read("trace.json"), testing::HasSubstr("long_loop"));
  }
}

TEST_F(Run, TheTraceHasEveryLaunch) {
  succeed(identity("int", "1") + words("--repeat 3 --trace trace.json --device auto"));
  int launches = 0;
  const auto trace = nlohmann::json::parse(read("trace.json"));
  for (const auto& event : trace.at("traceEvents")) launches += event.value("cat", "") == "kernel";
  EXPECT_EQ(launches, 4);
  expect_failure(identity("int", "1") + words("--trace missing/trace.json"), 2, {"--trace"});
}

TEST_F(Run, TheTimeoutCoversCompiling) {
  std::string source = "#version 450\n#define M0 ;\n";
  for (int i = 1; i <= 40; ++i) source += fmt::format("#define M{0} M{1} M{1}\n", i, i - 1);
  write("doubling.comp", source + "void main() { M40 }\n");
  expect_failure(words("run doubling.comp --groups 1 --timeout 1"), 1, {"timed out"});
}

}  // namespace
}  // namespace heddle::test
