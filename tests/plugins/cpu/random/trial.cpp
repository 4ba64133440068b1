#include "trial.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <system_error>

#include <fmt/format.h>
#include <sys/wait.h>
#include <unistd.h>

#include "print.hpp"
#include "shrink.hpp"

namespace heddle::random {
namespace {

/// Only a hang takes this long.
constexpr unsigned patience_in_seconds = 120;

/// Failures of one kind have the same `status`.
struct Outcome {
  int status = 0;
  std::string message;
};

enum ExitCode { wrong_result = 10, refused, invalid_source };

Outcome attempt(OpenDevice open, const Program& program, const Buffers& expected,
                const Configuration& configuration) {
  try {
    const Buffers actual = launch(*open(), program, configuration);
    for (std::size_t a = 0; a < expected.size(); ++a) {
      const auto [got, wanted] = std::ranges::mismatch(actual[a], expected[a]);
      if (got == actual[a].end()) continue;
      const auto position = got - actual[a].begin();
      const std::uint32_t width = program.arrays[a].width;
      return {wrong_result,
              fmt::format("a{}[{}]{} is {:#x} and should be {:#x}", a, position / width,
                          width == 1 ? "" : fmt::format("[{}]", position % width), *got, *wanted)};
    }
    return {};
  } catch (const InvalidSource& error) {
    return {invalid_source, error.what()};
  } catch (const std::exception& error) {
    return {refused, error.what()};
  }
}

/// The message is whatever the child wrote to standard error.
Outcome isolate(const std::function<Outcome()>& action) {
  std::array<int, 2> ends{};
  const pid_t child = pipe(ends.data()) == 0 ? fork() : -1;
  if (child < 0) throw std::system_error(errno, std::generic_category(), "cannot start a process");
  if (child == 0) {
    dup2(ends[1], STDERR_FILENO);
    alarm(patience_in_seconds);
    const Outcome outcome = action();
    std::fputs(outcome.message.c_str(), stderr);
    _exit(outcome.status);
  }
  close(ends[1]);
  Outcome outcome;
  std::array<char, 4096> text{};
  for (ssize_t size = 0; (size = ::read(ends[0], text.data(), text.size())) > 0;) {
    outcome.message.append(text.data(), static_cast<std::size_t>(size));
  }
  close(ends[0]);
  waitpid(child, &outcome.status, 0);
  if (WIFSIGNALED(outcome.status)) outcome.message += strsignal(WTERMSIG(outcome.status));
  return outcome;
}

std::string describe(const Program& program, const Configuration& configuration) {
  constexpr std::array levels = {"default", "none", "O1", "O2", "O3", "size"};
  std::string text = fmt::format("{} SPIR-V, level {}, subgroups of {}",
                                 configuration.optimised_spirv ? "optimised" : "unoptimised",
                                 levels.at(configuration.optimisation), program.subgroup_size);
  for (const auto& [key, value] : configuration.options) text += fmt::format(", {}={}", key, value);
  text += fmt::format("\ngroups {}; push constants {}; lengths", fmt::join(program.groups, ","),
                      fmt::join(program.push_constants, ","));
  for (std::size_t a = 0; a < program.arrays.size(); ++a) {
    if (program.arrays[a].is_buffer()) text += fmt::format(" a{}={}", a, program.arrays[a].length);
  }
  return text;
}

}  // namespace

std::optional<std::string> find_fault(OpenDevice open, const Program& program,
                                      const Buffers& expected, const Configuration& configuration,
                                      unsigned shrink_attempts) {
  warm_up_glslang();
  const auto run = [&](const Program& candidate, const Buffers& result) {
    return isolate([&] { return attempt(open, candidate, result, configuration); });
  };
  Outcome fault = run(program, expected);
  if (fault.status == 0) return std::nullopt;

  const bool hangs = WIFSIGNALED(fault.status) && WTERMSIG(fault.status) == SIGALRM;
  const Program smallest = shrink(
      program,
      [&](const Program& candidate, const Buffers& result) {
        Outcome outcome = run(candidate, result);
        if (outcome.status != fault.status) return false;
        fault = std::move(outcome);
        return true;
      },
      hangs ? 0 : shrink_attempts);
  return fmt::format("{}\n{}\n{}", fault.message, describe(smallest, configuration),
                     to_glsl(smallest));
}

std::vector<std::uint64_t> chosen_seeds(std::uint64_t count) {
  std::uint64_t first = 0;
  if (const char* setting = std::getenv("HEDDLE_RANDOM_SEEDS")) {
    const char* dash = std::strchr(setting, '-');
    first = std::stoull(setting);
    const std::uint64_t last = dash == nullptr ? first : std::stoull(dash + 1);
    if (dash == setting || last < first) {
      throw std::invalid_argument("HEDDLE_RANDOM_SEEDS must be N or FIRST-LAST");
    }
    count = last - first + 1;
  }
  std::vector<std::uint64_t> seeds(count);
  std::iota(seeds.begin(), seeds.end(), first);
  return seeds;
}

unsigned shrink_attempts(unsigned failures_so_far) {
  if (const char* setting = std::getenv("HEDDLE_RANDOM_SHRINK")) {
    return static_cast<unsigned>(std::stoul(setting));
  }
  return failures_so_far < 3 ? 500 : 0;
}

}  // namespace heddle::random
