#include "sources.hpp"

#include <algorithm>

namespace heddle::embed {

namespace fs = std::filesystem;

std::size_t Sources::add_kernel(const KernelDefinition& definition) {
  return add(definition.path(), definition.language() != language::spirv);
}

std::optional<IncludedFile> Sources::include(const IncludeRequest& request) {
  const std::size_t from = add(request.from, true);
  const auto found = resolve({from, std::string(request.name), request.quoted});
  if (!found) throw std::runtime_error("there is no such file beside it or in INCLUDE_DIRECTORIES");
  return IncludedFile{files_[*found].path, files_[*found].content};
}

std::size_t Sources::add(const fs::path& path, bool is_text) {
  const fs::path whole = fs::canonical(path);
  const auto known = std::ranges::find(files_, whole, &File::path);
  const auto index = static_cast<std::size_t>(known - files_.begin());
  if (known != files_.end()) return index;
  files_.push_back({whole, fs::proximate(whole), KernelDefinition::from_file(whole).source()});
  if (is_text) scan(index);
  return index;
}

// It takes whatever looks like a directive, since a program may define what the check did not. One
// that is in a comment only costs space.
void Sources::scan(std::size_t file) {
  constexpr std::string_view word = "include";
  const std::string_view text = files_[file].content;
  for (std::size_t at = 0; (at = text.find(word, at)) != text.npos;) {
    at += word.size();
    const std::size_t open = text.find_first_not_of(" \t", at);
    if (open == text.npos || (text[open] != '"' && text[open] != '<')) continue;
    const std::size_t close = text.find_first_of("\">\n", open + 1);
    resolve({file, std::string(text.substr(open + 1, close - open - 1)), text[open] == '"'});
  }
}

std::optional<std::size_t> Sources::resolve(const Directive& directive) {
  auto [from, name, quoted] = directive;
  std::ranges::replace(name, '\\', '/');
  std::vector<fs::path> places = folders_;
  if (quoted || name.starts_with('/'))
    places.insert(places.begin(), files_[from].path.parent_path());
  for (const fs::path& place : places) {
    if (std::error_code ignored; fs::is_regular_file(place / name, ignored)) {
      return includes_[directive] = add(place / name, true);
    }
  }
  return std::nullopt;
}

}  // namespace heddle::embed
