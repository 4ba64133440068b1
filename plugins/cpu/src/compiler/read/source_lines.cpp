#include "compiler/read/source_lines.hpp"

#include <charconv>
#include <ranges>

#include <fmt/core.h>

namespace heddle::cpu::reader {
namespace {

/// Generated source can have lines of any length.
constexpr std::size_t longest_line = 400;

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view space = " \t\r";
  text.remove_prefix(std::min(text.find_first_not_of(space), text.size()));
  return text.substr(0, text.find_last_not_of(space) + 1);
}

std::string shortened(std::string_view text) {
  if (text.size() <= longest_line) return std::string(text);
  std::size_t end = longest_line;
  while (end != 0 && (static_cast<unsigned char>(text[end]) & 0xC0) == 0x80) --end;
  return std::string(text.substr(0, end)) + "...";
}

/// Applies `#line NUMBER ["FILE"]`, and says whether the line is that.
bool follow_directive(std::string_view line, std::string_view& file, std::uint32_t& number) {
  if (!line.starts_with('#')) return false;
  line = trimmed(line.substr(1));
  if (!line.starts_with("line")) return false;
  line = trimmed(line.substr(4));
  if (std::from_chars(line.data(), line.data() + line.size(), number).ec != std::errc()) {
    return false;
  }
  const std::size_t open = line.find('"');
  const std::size_t close = line.rfind('"');
  if (open != close) file = line.substr(open + 1, close - open - 1);
  return true;
}

}  // namespace

SourceLines::SourceLines(const Module& module, std::span<const std::uint32_t> words) {
  std::vector<std::pair<std::string_view, std::string>> files;
  for (const Instruction instruction : sdk::shader::Instructions(words)) {
    if (instruction.opcode() == spv::OpSource && !instruction.operands(3).empty()) {
      files.emplace_back(module.name(instruction[2]), instruction.string(3));
    } else if (instruction.opcode() == spv::OpSourceContinued && !files.empty()) {
      files.back().second += instruction.string(0);
    }
  }
  for (const auto& [name, text] : files) add_file(name, text);
}

void SourceLines::add_file(std::string_view name, std::string_view text) {
  std::uint32_t number = 1;
  for (const auto part : std::views::split(text, '\n')) {
    const std::string_view line = trimmed({part.begin(), part.end()});
    if (follow_directive(line, name, number)) continue;
    if (!line.empty()) texts_[fmt::format("{}:{}", name, number)] = shortened(line);
    ++number;
  }
}

SourceLine SourceLines::find(const std::string& location) const {
  const std::size_t colon = location.rfind(':');
  if (colon == std::string::npos) return {};
  const auto text = texts_.find(location);
  return {location.substr(0, colon),
          static_cast<std::uint32_t>(std::stoul(location.substr(colon + 1))),
          text == texts_.end() ? "" : text->second};
}

}  // namespace heddle::cpu::reader
