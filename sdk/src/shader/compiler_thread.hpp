#pragma once

#include <functional>

namespace heddle::sdk::shader {

/// Runs a function on the thread that called `run_on_compiler_thread`, and throws what it throws.
using OnCaller = std::function<void(const std::function<void()>&)>;

/// Runs `job` to its end on a thread with a large stack and the default floating-point state, and
/// throws what it throws. glslang and the validator recurse as deeply as their input nests, and an
/// application's thread may have very little stack.
void run_on_compiler_thread(const std::function<void(const OnCaller&)>& job);

}  // namespace heddle::sdk::shader
