#pragma once

/// Marks what libheddle exports.
#define HEDDLE_API __attribute__((visibility("default")))

namespace heddle::detail {

/// The library's way into its own handles. No name in `heddle::detail`, declaration that takes one,
/// or macro that starts with `HEDDLE_DETAIL_` is part of the API.
struct Internals;

}  // namespace heddle::detail
