#pragma once

#include <heddle/sdk/values.hpp>

#include "module.hpp"

namespace heddle::sdk::shader {

/// Gives every array of blocks that has no length the one in the metadata's "block_array_length".
/// Without that it is as long as the highest constant index into any of them needs, and at least 1.
/// The module need not be valid.
[[nodiscard]] Module size_block_arrays(Module module, const Pairs& metadata);

}  // namespace heddle::sdk::shader
