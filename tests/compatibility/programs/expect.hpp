// The checks that the programs share.
#pragma once

#include <iostream>
#include <optional>
#include <source_location>

#include <heddle/error.hpp>

/// How many expectations have been false.
inline int failures = 0;

inline void expect(bool holds, std::source_location where = std::source_location::current()) {
  if (holds) return;
  std::cerr << where.file_name() << ':' << where.line() << ": this expectation is false\n";
  ++failures;
}

/// The code of the error that `call` throws, if it throws one.
template <class Call>
std::optional<heddle::ErrorCode> code_of(const Call& call) {
  try {
    call();
  } catch (const heddle::Error& error) {
    return error.code();
  }
  return std::nullopt;
}
