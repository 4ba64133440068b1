#pragma once

#include <heddle/sdk/description.hpp>

#include "module.hpp"
#include "outline.hpp"

namespace heddle::sdk::shader {

/// Renumbers buffers so that two share a binding only where their source says so. Each of these
/// takes the lowest free number in its set, in the order of declaration:
/// - a block that states no binding;
/// - every HLSL register in a set where two have the same number, such as t0 and u0;
/// - a uniform block with the number of a storage block.
void number_bindings(Module& module, std::string_view language, const Outline& outline);

/// Puts each binding's views in the order of declaration; glslang emits them in the order of use.
void order_views(std::vector<Binding>& bindings, std::string_view language, const Outline& outline);

}  // namespace heddle::sdk::shader
