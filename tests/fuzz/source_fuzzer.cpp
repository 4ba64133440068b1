// Gives any text to what reads source before glslang does. Seed it with a folder of kernels.
#include <heddle/sdk/error.hpp>

#include "src/shader/measure_source.hpp"
#include "src/shader/outline.hpp"
#include "src/shader/source_files.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace heddle::sdk;
  const std::string text(reinterpret_cast<const char*>(data), size);
  try {
    std::ignore = shader::outline(text);
    shader::SourceFiles files("root", text, [&](auto...) { return IncludedFile{"header", text}; });
    files.rewind();
    std::ignore = files.include("header", "root", HEDDLE_INCLUDE_QUOTED, 1);
    shader::check_preprocessed(text, "root");
  } catch (const Error&) {
    // A refusal is a right answer.
  }
  return 0;
}
