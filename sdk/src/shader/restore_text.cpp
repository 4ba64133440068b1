// glslang 12 packs a string's bytes as signed, so one that is not ASCII fills the rest of its word
// with ones, and can take the terminator with it. Its copy of HLSL is also the preprocessed text.
#include "restore_text.hpp"

#include <charconv>
#include <deque>

#include "lexer.hpp"

namespace heddle::sdk::shader {
namespace {

Words packed(std::string_view text) {
  Words words(text.size() / sizeof(std::uint32_t) + 1);
  std::ranges::copy(text, reinterpret_cast<char*>(words.data()));
  return words;
}

Words garbled(std::string_view text) {
  Words words = packed(text);
  for (std::uint32_t& word : words) {
    const std::uint32_t high_bits = word & 0x80808080;
    word |= 0 - (high_bits & (0 - high_bits));
  }
  return words;
}

/// Of a string literal, without its quotes.
std::string unescaped(std::string_view rest) {
  constexpr std::string_view letters = "abfnrtv";
  constexpr std::string_view controls = "\a\b\f\n\r\t\v";
  std::string text;
  while (!rest.empty()) {
    const bool is_escape = rest.starts_with('\\') && rest.size() > 1;
    rest.remove_prefix(is_escape ? 1 : 0);
    const bool is_hex = is_escape && rest.starts_with('x');
    const std::string_view digits = is_hex ? rest.substr(1) : rest.substr(0, is_escape ? 3 : 0);
    unsigned code = 0;
    const auto [end, error] =
        std::from_chars(digits.data(), digits.data() + digits.size(), code, is_hex ? 16 : 8);
    const std::size_t letter = is_escape ? letters.find(rest[0]) : std::string_view::npos;
    text += error == std::errc()      ? static_cast<char>(code)
            : letter < letters.size() ? controls[letter]
                                      : rest[0];
    rest.remove_prefix(error == std::errc() ? static_cast<std::size_t>(end - rest.data()) : 1);
  }
  return text;
}

/// The strings that the source has, by what glslang makes of them, in the order of the source.
std::map<Words, std::deque<std::string>> find_strings(const SourceFiles& files) {
  std::map<Words, std::deque<std::string>> strings;
  std::set<std::string> seen;
  const auto add = [&](const std::string& text) {
    if (seen.insert(text).second) strings[garbled(text)].push_back(text);
  };
  for (const IncludedFile* file : files.all()) {
    add(file->path);
    if (file->content.find('"') == std::string::npos) continue;
    Lexer lexer(file->content, {});
    for (std::string_view token; !(token = lexer.next()).empty();) {
      if (token.size() > 1 && token[0] == '"') add(unescaped(token.substr(1, token.size() - 2)));
    }
  }
  return strings;
}

void append_text(Words& words, spv::Op opcode, Words operands, std::string_view text) {
  const Words string = packed(text);
  operands.insert(operands.end(), string.begin(), string.end());
  append(words, opcode, operands);
}

void append_source(Words& words, Instruction original, Id name, std::string_view text) {
  constexpr std::size_t piece = 250'000;
  append_text(words, spv::OpSource, {original[0], original[1], name}, text.substr(0, piece));
  for (std::size_t at = piece; at < text.size(); at += piece) {
    append_text(words, spv::OpSourceContinued, {}, text.substr(at, piece));
  }
}

}  // namespace

Words restore_text(const Words& words, const SourceFiles& files) {
  auto strings = find_strings(files);
  std::map<std::string, Id> ids;
  Words restored(words.begin(), words.begin() + header_words);
  for (const Instruction instruction : Instructions(words)) {
    if (instruction.opcode() == spv::OpString) {
      const auto given = instruction.operands(1);
      std::deque<std::string>& originals = strings[{given.begin(), given.end()}];
      if (originals.empty()) originals.emplace_back(instruction.string(1));
      append_text(restored, spv::OpString, {instruction[0]}, originals.front());
      ids.emplace(originals.front(), instruction[0]);
      originals.pop_front();
    } else if (instruction.opcode() == spv::OpSource) {
      // All the strings come first, so the first of these stands for all the files.
      for (const IncludedFile* file : files.all()) {
        if (auto name = ids.extract(file->path)) {
          append_source(restored, instruction, name.mapped(), file->content);
        }
      }
    } else if (instruction.opcode() != spv::OpSourceContinued) {
      append(restored, instruction);
    }
  }
  return restored;
}

}  // namespace heddle::sdk::shader
