#pragma once

/// Marks what libheddle exports.
#define HEDDLE_API __attribute__((visibility("default")))

namespace heddle::detail {

/// The library's way into its own handles. Nothing in `heddle::detail` is part of the API.
struct Internals;

}  // namespace heddle::detail
