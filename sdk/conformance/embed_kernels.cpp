// Usage: PROGRAM OUTPUT NAME.LANGUAGE...
// Writes a C++ initialiser for each file, and one for the SPIR-V of each GLSL kernel.
#include <cstdio>
#include <cstdlib>
#include <string>

#include <shaderc/shaderc.h>

namespace {

[[noreturn]] void stop(const char* file, const char* reason) {
  std::fprintf(stderr, "%s: %s\n", file, reason);
  std::_Exit(1);
}

/// These are about the handling of source text, or need a macro.
bool is_source_only(std::string_view name) {
  return name == "broken" || name == "defines" || name == "entry" || name == "includes" ||
         name == "on_disk" || name == "push_constants" || name == "shared_size";
}

std::string read_all(const char* path) {
  std::FILE* file = std::fopen(path, "rb");
  if (file == nullptr) stop(path, "cannot read it");
  std::string text;
  for (int byte = 0; (byte = std::fgetc(file)) != EOF;) text += static_cast<char>(byte);
  std::fclose(file);
  return text;
}

void embed(std::FILE* output, const std::string& name, const char* language,
           std::string_view bytes) {
  std::fprintf(output, "{\"%s\", \"%s\", \"", name.c_str(), language);
  for (const char byte : bytes) std::fprintf(output, "\\x%x", static_cast<unsigned char>(byte));
  std::fputs("\"sv},\n", output);
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 2) stop(argv[0], "name the output");
  std::FILE* output = std::fopen(argv[1], "w");
  if (output == nullptr) stop(argv[1], "cannot write it");
  shaderc_compiler_t compiler = shaderc_compiler_initialize();
  shaderc_compile_options_t options = shaderc_compile_options_initialize();
  shaderc_compile_options_set_target_env(options, shaderc_target_env_vulkan,
                                         shaderc_env_version_vulkan_1_1);
  shaderc_compile_options_set_generate_debug_info(options);

  for (int i = 2; i < argc; ++i) {
    const std::string file = argv[i], text = read_all(argv[i]);
    const std::string name = file.substr(0, file.find('.'));
    const std::string language = file.substr(name.size() + 1);
    embed(output, name, language.c_str(), text);
    if (language != "glsl" || is_source_only(name)) continue;
    shaderc_compilation_result_t result = shaderc_compile_into_spv(
        compiler, text.data(), text.size(), shaderc_compute_shader, argv[i], "main", options);
    if (shaderc_result_get_compilation_status(result) != shaderc_compilation_status_success) {
      stop(argv[i], shaderc_result_get_error_message(result));
    }
    embed(output, name, "spirv",
          {shaderc_result_get_bytes(result), shaderc_result_get_length(result)});
    shaderc_result_release(result);
  }
  if (std::fclose(output) != 0) stop(argv[1], "cannot write it");
  // The compiler's global tables would look like leaks to a sanitizer.
  std::_Exit(0);
}
