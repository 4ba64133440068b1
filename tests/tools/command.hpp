// Runs the real programs, as a user would.
#pragma once

#include <functional>

#include <gtest/gtest.h>

#include "tools/targets.hpp"

namespace heddle::test {

using Arguments = std::vector<std::string>;

struct Outcome {
  /// The exit status, or minus the signal that ended it.
  int status = 0;
  std::string out;
  std::string err;
};

/// Each test works in a new folder, whose name has a space and accents. Its configuration file
/// names `target` as the device, and it has a kernel cache of its own.
class Command : public testing::Test {
 protected:
  explicit Command(Target on = targets().front());
  ~Command() override;

  /// `meanwhile` gets the process's id.
  [[nodiscard]] Outcome execute(const std::string& program, const Arguments& arguments,
                                const std::function<void(int)>& meanwhile = {}) const;

  /// It must succeed, with nothing on standard error. Gives its standard output.
  std::string succeed(const Arguments& arguments) const;

  /// It must exit with `status`, print nothing, and give one short message that has all of `parts`.
  void expect_failure(const Arguments& arguments, int status, const Arguments& parts) const;

  /// Names are relative to the folder.
  void write(const std::string& name, const std::string& contents) const;
  [[nodiscard]] std::string read(const std::string& name) const;

  Target target;
  std::string folder;
  std::string working_folder;
  /// NAME=VALUE. The programs see none of the caller's own HEDDLE_ variables.
  Arguments variables;
};

/// The path of a file under inputs/.
inline std::string input(const std::string& name) { return INPUTS "/" + name; }

/// Splits at spaces, so that a command reads as it is typed.
Arguments words(const std::string& text);

inline Arguments operator+(Arguments first, const Arguments& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

}  // namespace heddle::test
