#pragma once

/// Marks what libheddle exports.
#define HEDDLE_API __attribute__((visibility("default")))

/// Keeps a member that only the library calls out of its class's exports.
#define HEDDLE_DETAIL_HIDDEN __attribute__((visibility("hidden")))

namespace heddle::detail {

/// The library's way into its own handles. No name in a namespace called `detail`, declaration
/// that takes one, or macro that starts with `HEDDLE_DETAIL_` is part of the API.
struct Internals;

}  // namespace heddle::detail
