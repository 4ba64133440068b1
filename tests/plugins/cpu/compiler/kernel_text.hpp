// Compiles small kernels and gives what the compiler made of them, as text.
#pragma once

#include <string>

#include "compiler/compile.hpp"

namespace heddle::cpu {

/// `body` is that of `main`. It sees `i` (the global id), `t` (the local index), the push constant
/// `n`, the buffers `x` (read only), `y`, `counts` and `points`, and the shared `tile`, `grid` and
/// `total`.
sdk::shader::Shader shader_with(const std::string& body,
                                const std::string& size = "local_size_x = 256");

CompiledKernel compile_body(const std::string& body, const CompileOptions& options,
                            const std::string& size = "local_size_x = 256");

/// One of the compiler's dumps, for vectors of 16 lanes.
std::string dump(const std::string& form, const std::string& body, Isa isa = Isa::avx512,
                 const std::string& size = "local_size_x = 256");

/// The final IR without its rarely taken paths.
std::string usual_path(const std::string& body, const std::string& size = "local_size_x = 256");

/// How often `part` occurs.
int count(const std::string& text, const std::string& part);

}  // namespace heddle::cpu
