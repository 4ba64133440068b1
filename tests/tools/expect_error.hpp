#pragma once

#include <functional>

#include <gmock/gmock.h>

#include <heddle/error.hpp>

namespace heddle::test {

/// `action` must throw `code`, with a message that has all of `parts`.
inline void expect_error(ErrorCode code, const std::vector<std::string>& parts,
                         const std::function<void()>& action) {
  try {
    action();
    ADD_FAILURE() << "nothing was thrown; expected " << testing::PrintToString(parts);
  } catch (const Error& error) {
    EXPECT_EQ(to_string(error.code()), to_string(code)) << error.what();
    for (const std::string& part : parts) EXPECT_THAT(error.what(), testing::HasSubstr(part));
  }
}

}  // namespace heddle::test
