// The instructions of GLSL.std.450, as formulas over the scalars of their arguments.
#pragma once

#include <spirv/unified1/GLSL.std.450.h>

#include "compiler/read/number.hpp"

namespace heddle::cpu::reader {

/// One component of a function that treats each alike, or nothing if it is no such function.
std::optional<Number> glsl_component(GLSLstd450 function, const Numbers& arguments);

/// Geometry and matrices. Empty for any other function.
Numbers glsl_geometry(GLSLstd450 function, const std::vector<Numbers>& arguments);

/// Packing and unpacking. Empty for any other function.
Numbers glsl_packing(GLSLstd450 function, const Numbers& x);

struct Split {
  Number fraction;
  Number rest;
};

/// `modf`: the rest is the whole part.
Split split_whole(Number x);
/// `frexp`: the rest is the exponent, as a signed integer of `x`'s width.
Split split_exponent(Number x);

}  // namespace heddle::cpu::reader
