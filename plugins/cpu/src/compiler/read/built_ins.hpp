#pragma once

#include "compiler/read/context.hpp"

namespace heddle::cpu::reader {

/// The 32-bit components of a built-in input, or none if the CPU does not have it.
Numbers built_in(Context& context, spv::BuiltIn kind);

/// The four words of a ballot whose low half is `mask`.
Numbers ballot_words(Number mask);

}  // namespace heddle::cpu::reader
