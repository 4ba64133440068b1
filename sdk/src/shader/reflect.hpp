#pragma once

#include <heddle/sdk/description.hpp>

#include "module.hpp"

namespace heddle::sdk::shader {

/// The struct of a buffer or push-constant variable, or of each element if it is an array.
[[nodiscard]] const Node& block_type(const Module& module, const Node& variable);

[[nodiscard]] heddle_binding_kind binding_kind(const Module& module, const Node& variable);

/// One for each `SpecId`, in rising order. Where constants share one, a named constant speaks for
/// them all.
[[nodiscard]] std::vector<Constant> describe_constants(const Module& module);

/// `folded` is `module` after `fold`, and gives the lengths of arrays.
[[nodiscard]] std::vector<Binding> describe_bindings(const Module& module, const Module& folded);

}  // namespace heddle::sdk::shader
