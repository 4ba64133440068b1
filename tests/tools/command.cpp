#include "tools/command.hpp"

#include <filesystem>
#include <system_error>

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/data/file.hpp"
#include "cli/data/value.hpp"

namespace heddle::test {
namespace {

std::vector<char*> pointers(Arguments& texts) {
  std::vector<char*> all;
  for (std::string& text : texts) all.push_back(text.data());
  all.push_back(nullptr);
  return all;
}

}  // namespace

Command::Command(Target on)
    : target(std::move(on)), folder(testing::TempDir() + "heddle déjà vu XXXXXX") {
  if (!mkdtemp(folder.data())) throw std::system_error(errno, std::generic_category(), folder);
  working_folder = folder;
  write("settings.toml",
        fmt::format("devices = [\"{}\"]\n[backends.{}]\n{} = {}\n", target.selector, target.backend,
                    target.option, target.is_cpu() ? '"' + target.value + '"' : target.value));
  variables = {"HEDDLE_CONFIG=" + folder + "/settings.toml",
               "HEDDLE_CACHE_DIR=" + folder + "/.cache"};
  for (char** variable = environ; *variable; ++variable) {
    if (!std::string_view(*variable).starts_with("HEDDLE_")) variables.emplace_back(*variable);
  }
}

Command::~Command() { std::filesystem::remove_all(folder); }

Outcome Command::execute(const std::string& program, const Arguments& arguments,
                         const std::function<void(int)>& meanwhile) const {
  Arguments line = Arguments{program} + arguments, environment = variables;
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addchdir_np(&actions, working_folder.c_str());
  const std::string out = folder + "/.out", err = folder + "/.err";
  constexpr int flags = O_WRONLY | O_CREAT | O_TRUNC;
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, out.c_str(), flags, 0600);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, err.c_str(), flags, 0600);
  pid_t child = 0;
  const int error = posix_spawn(&child, program.c_str(), &actions, nullptr, pointers(line).data(),
                                pointers(environment).data());
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::system_error(error, std::generic_category(), program);
  if (meanwhile) meanwhile(child);

  int status = 0;
  if (waitpid(child, &status, 0) < 0) throw std::system_error(errno, std::generic_category());
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status), read(".out"), read(".err")};
}

std::string Command::succeed(const Arguments& arguments) const {
  SCOPED_TRACE(testing::PrintToString(arguments));
  const Outcome outcome = execute(COMMAND, arguments);
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.err, "");
  return outcome.out;
}

void Command::expect_failure(const Arguments& arguments, int status, const Arguments& parts) const {
  const Outcome outcome = execute(COMMAND, arguments);
  SCOPED_TRACE(testing::PrintToString(arguments) + " said: " + outcome.err);
  EXPECT_EQ(outcome.status, status);
  EXPECT_EQ(outcome.out, "");
  EXPECT_TRUE(outcome.err.starts_with("heddle: "));
  EXPECT_EQ(outcome.err.find("\nheddle: "), std::string::npos);
  EXPECT_LT(outcome.err.size(), 700U);
  for (const std::string& part : parts)
    EXPECT_NE(outcome.err.find(part), std::string::npos) << part;
}

void Command::write(const std::string& name, const std::string& contents) const {
  const std::filesystem::path path = folder + "/" + name;
  std::filesystem::create_directories(path.parent_path());
  cli::replace_file(path, cli::as_bytes(contents));
}

std::string Command::read(const std::string& name) const {
  return std::string(cli::as_text(cli::read_file(folder + "/" + name)));
}

Arguments words(const std::string& text) { return cli::split(text, ' '); }

}  // namespace heddle::test
