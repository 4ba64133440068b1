// From what a user gave to the bytes that a kernel reads.
#pragma once

#include "cli/data/layout.hpp"
#include "cli/data/value.hpp"

namespace heddle::cli {

/// The bytes that `data` takes in `layout`. Throws UsageError if it does not fit.
std::uint64_t packed_size(const Data& data, const Layout& layout);

/// Whether `pack` would leave its target as it is.
bool is_all_zeros(const Data& data);

/// Whether the data's bytes are taken as they are, and not number by number.
bool is_verbatim(const Data& data, const Layout& layout);

/// `target` is `packed_size` zeros. `seed` is any text, and decides the numbers of `random:N`.
/// Throws for a number that does not fit its type.
void pack(const Data& data, const Layout& layout, std::string_view seed,
          std::span<std::byte> target);

}  // namespace heddle::cli
