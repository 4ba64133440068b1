// Any bytes, taken as SPIR-V, give a kernel or an `Error`. Seed it with a folder of modules.
#include <heddle/sdk/error.hpp>
#include <heddle/sdk/shader/front_end.hpp>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace heddle::sdk;
  try {
    const Translation translation = shader::translate(
        {.language = "spirv", .source = {reinterpret_cast<const char*>(data), size}});
    std::ignore = shader::specialise({.module = translation.module});
  } catch (const Error&) {
    // A refusal is a right answer.
  }
  return 0;
}
