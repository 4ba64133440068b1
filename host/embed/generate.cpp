#include "generate.hpp"

#include <fmt/core.h>

namespace heddle::embed {
namespace {

bool is_word_character(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0; }

std::string literal(std::string_view text) {
  std::string result = "\"";
  for (const char c : text) {
    const bool plain = is_word_character(c) || std::string_view("./_-").find(c) != text.npos;
    result += plain ? std::string(1, c) : fmt::format("\\{:03o}", static_cast<unsigned char>(c));
  }
  return result + '"';
}

/// A compiler may warn of a long string. The last 0 keeps the array from being empty.
std::string byte_array(std::size_t index, std::string_view content) {
  std::string text = fmt::format("const unsigned char bytes{}[] = {{", index);
  for (std::size_t i = 0; i < content.size(); ++i) {
    text += fmt::format("{}{},", i % 24 == 0 ? "\n" : "", static_cast<unsigned char>(content[i]));
  }
  return text + "0};\n";
}

std::string rule_word(std::string_view path) {
  std::string word;
  for (const char c : path) {
    if (c == ' ' || c == '#' || c == '$') word += c == '$' ? '$' : '\\';
    word += c;
  }
  return word;
}

}  // namespace

std::string function_for(const std::filesystem::path& file) {
  std::string name;
  for (const char c : file.filename().string()) {
    if (c != '_' && is_word_character(c)) {
      name += c;
    } else if (!name.ends_with('_')) {  // Two underscores would make a reserved name.
      name += '_';
    }
  }
  return std::isdigit(name.front()) != 0 ? '_' + name : name;
}

std::string header_text(std::string_view space, std::span<const EmbeddedKernel> kernels) {
  std::string text = fmt::format(
      "// Written by heddle_embed_kernels.\n#pragma once\n\n"
      "#include <heddle/kernel_definition.hpp>\n\nnamespace {} {{\n",
      space);
  for (const EmbeddedKernel& kernel : kernels) {
    text += fmt::format("[[nodiscard]] heddle::KernelDefinition {}();\n", kernel.function);
  }
  return text + "}\n";
}

std::string source_text(std::string_view space, std::span<const EmbeddedKernel> kernels,
                        const Sources& sources) {
  const std::deque<Sources::File>& files = sources.files();
  const auto content = [&](std::size_t i) {
    return fmt::format("std::string(reinterpret_cast<const char*>(bytes{}), {})", i,
                       files[i].content.size());
  };
  std::string text = fmt::format(
      "// Written by heddle_embed_kernels.\n#include \"{0}.hpp\"\n\nnamespace {0} {{\n"
      "namespace {{\n\n",
      space);
  for (std::size_t i = 0; i < files.size(); ++i) text += byte_array(i, files[i].content);

  text +=
      "\nstd::optional<heddle::IncludedFile> included(\n"
      "    [[maybe_unused]] const heddle::IncludeRequest& request) {\n";
  for (const auto& [directive, file] : sources.includes()) {
    const auto& [from, name, quoted] = directive;
    text += fmt::format(
        "  if (request.from == {} && request.name == {} && {}request.quoted) {{\n"
        "    return heddle::IncludedFile{{{}, {}}};\n  }}\n",
        literal(files[from].name), literal(name), quoted ? "" : "!", literal(files[file].name),
        content(file));
  }
  text += "  return std::nullopt;\n}\n\n}\n";

  for (const auto& [function, definition, file] : kernels) {
    text += fmt::format(
        "\nheddle::KernelDefinition {}() {{\n"
        "  return heddle::KernelDefinition({}, {}, {})\n"
        "      .set_path({}).set_entry_point({}).set_include_function(included);\n}}\n",
        function, literal(definition.name()), content(file), literal(definition.language()),
        literal(files[file].name), literal(definition.entry_point()));
  }
  return text + "\n}\n";
}

std::string dependency_text(const std::string& output, const Sources& sources) {
  std::string text = rule_word(output) + ':';
  for (const Sources::File& file : sources.files()) text += ' ' + rule_word(file.path.string());
  return text + '\n';
}

}  // namespace heddle::embed
