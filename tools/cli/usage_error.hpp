#pragma once

#include <utility>

#include <fmt/core.h>

#include <heddle/error.hpp>

namespace heddle::cli {

/// A wrong call, argument or data file. The command exits with status 2.
class UsageError : public Error {
 public:
  template <class... Arguments>
  explicit UsageError(fmt::format_string<Arguments...> format, Arguments&&... arguments)
      : Error(ErrorCode::invalid_argument,
              fmt::format(format, std::forward<Arguments>(arguments)...)) {}
};

/// Calls `action`, and puts `subject` in front of the message of any Error.
template <class Action>
decltype(auto) concerning(std::string_view subject, Action&& action) {
  try {
    return action();
  } catch (const Error& error) {
    throw Error(error.code(), fmt::format("{}: {}", subject, error.what()));
  }
}

}  // namespace heddle::cli
