#include <cerrno>
#include <cstdio>
#include <cstring>

#include "cli/commands.hpp"

int main(int argc, char** argv) {
  using heddle::cli::tell;
  constexpr int failure = 1, wrong_call = 2;
  try {
    const std::string output = heddle::cli::run_command_line(argc, argv);
    std::fwrite(output.data(), 1, output.size(), stdout);
    if (std::fflush(stdout) == 0 && !std::ferror(stdout)) return 0;
    tell(std::string("cannot write to standard output: ") + std::strerror(errno));
  } catch (const heddle::Error& error) {
    tell(error.what());
    return error.is_usage_error() ? wrong_call : failure;
  } catch (const std::bad_alloc&) {
    tell("out of memory");
  } catch (const std::exception& error) {
    tell(error.what());
  }
  return failure;
}
