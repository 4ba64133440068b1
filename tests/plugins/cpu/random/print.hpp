#pragma once

#include <string>

#include "program.hpp"

namespace heddle::random {

/// Declares only what the program uses, so that a shrunk one is short. Array N is called `aN`.
[[nodiscard]] std::string to_glsl(const Program& program);

}  // namespace heddle::random
