// tools/setup, on a PATH that holds only stand-ins for the programs that would change the machine.
#include <filesystem>

#include "tools/command.hpp"

namespace heddle::test {
namespace {

namespace fs = std::filesystem;

class SetupScript : public Command {
 protected:
  SetupScript() {
    stand_in("apt-get", R"(echo "apt-get $*" >>calls)");
    stand_in("sudo", R"(echo sudo >>calls; exec "$@")");
    stand_in("id", "echo $TEST_USER");
    stand_in("dpkg-query", R"(case " $TEST_MISSING " in *" $3 "*) exit 1;; esac; echo installed)");
    for (const std::string real : {"bash", "env", "grep"}) {
      const std::string path = execute("/bin/sh", {"-c", "command -v " + real}).out;
      fs::create_symlink(path.substr(0, path.find('\n')), folder + "/bin/" + real);
    }
    write("calls", "");
  }

  void stand_in(const std::string& name, const std::string& script) {
    write("bin/" + name, "#!/bin/sh\n" + script + "\n");
    fs::permissions(folder + "/bin/" + name, fs::perms::owner_all);
  }

  Outcome run_as(const std::string& user, const std::string& missing) {
    variables = {"PATH=" + folder + "/bin", "TEST_USER=" + user, "TEST_MISSING=" + missing};
    return execute(SETUP, {});
  }
};

TEST_F(SetupScript, DoesNothingWhenNothingIsMissing) {
  EXPECT_EQ(run_as("1000", "").status, 0);
  EXPECT_EQ(read("calls"), "");
}

TEST_F(SetupScript, AsRootInstallsOnlyWhatIsMissing) {
  EXPECT_EQ(run_as("0", "cmake libstb-dev").status, 0);
  const std::string calls = read("calls");
  EXPECT_TRUE(calls.starts_with("apt-get update") && calls.ends_with(" cmake libstb-dev\n"))
      << calls;
  EXPECT_EQ(calls.find("g++"), calls.npos);
}

TEST_F(SetupScript, AnotherUserGoesThroughSudo) {
  EXPECT_EQ(run_as("1000", "cmake").status, 0);
  EXPECT_NE(read("calls").find("sudo\napt-get install"), std::string::npos);
}

TEST_F(SetupScript, WithoutSudoItSaysWhatToInstall) {
  fs::remove(folder + "/bin/sudo");
  const Outcome outcome = run_as("1000", "cmake");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_NE(outcome.err.find("apt-get install cmake"), std::string::npos);
  EXPECT_EQ(read("calls"), "");
}

}  // namespace
}  // namespace heddle::test
