#include "source_files.hpp"

#include <algorithm>

#include "lexer.hpp"
#include "measure_source.hpp"

namespace heddle::sdk::shader {
namespace {

/// Without a byte-order mark, and with plain line ends.
std::string clean_text(std::string_view bytes, std::string_view name) {
  limits::source_size.check(bytes.size(), name);
  if (bytes.starts_with("\x03\x02\x23\x07")) {
    throw Error(HEDDLE_STATUS_COMPILE_FAILED,
                fmt::format("{}: this is SPIR-V, not source text; end its name in .spv or set its "
                            "language to spirv",
                            name));
  }
  const bool has_wide_mark = bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF");
  if (has_wide_mark || bytes.find('\0') != std::string_view::npos) {
    throw Error(HEDDLE_STATUS_COMPILE_FAILED,
                fmt::format("{}: the file is {}; source must be UTF-8 text", name,
                            has_wide_mark ? "UTF-16" : "UTF-16 or binary"));
  }
  constexpr std::string_view utf8_mark = "\xEF\xBB\xBF";
  if (bytes.starts_with(utf8_mark)) bytes.remove_prefix(utf8_mark.size());
  std::string text;
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    if (!bytes.substr(i).starts_with("\r\n")) text += bytes[i] == '\r' ? '\n' : bytes[i];
  }
  check_unprocessed(text, name);
  return text;
}

/// glslang ignores this pragma.
bool has_pragma_once(std::string_view text) {
  Lexer lexer(text, {});
  for (std::string_view token; !(token = lexer.next()).empty();) {
    if (token == "#" && lexer.next() == "pragma" && lexer.next() == "once") return true;
  }
  return false;
}

}  // namespace

SourceFiles::SourceFiles(std::string name, std::string_view bytes, Includer includer)
    : root_{std::move(name)}, includer_(std::move(includer)) {
  root_.content = clean_text(bytes, root_.path);
  if (root_.content.find_first_not_of(" \t\n") == std::string::npos) {
    throw Error(HEDDLE_STATUS_COMPILE_FAILED, root_.path + ": the source is empty");
  }
}

std::vector<const IncludedFile*> SourceFiles::all() const {
  std::vector<const IncludedFile*> files{&root_};
  for (const auto& [key, file] : files_) files.push_back(&file.whole);
  return files;
}

void SourceFiles::rewind() {
  open_ = {root_.path};
  seen_.clear();
  include_count_ = 0;
  total_size_ = root_.content.size();
}

const IncludedFile& SourceFiles::include(std::string_view name, std::string_view from,
                                         heddle_include_kind kind, std::size_t depth) {
  const File& file = read(name, from, kind);
  const bool is_first = seen_.insert(file.whole.path).second;
  const IncludedFile& result = file.is_once_only && !is_first ? file.blank : file.whole;
  open_.resize(depth);
  open_.push_back(result.path);
  ++include_count_;
  total_size_ += result.content.size();
  check_limits(from);
  return result;
}

const SourceFiles::File& SourceFiles::read(std::string_view name, std::string_view from,
                                           heddle_include_kind kind) {
  const std::tuple key{std::string(name), std::string(from), kind};
  if (const auto found = files_.find(key); found != files_.end()) return found->second;
  IncludedFile included;
  try {
    included = includer_(name, from, kind);
  } catch (const Error& failure) {
    throw MissingInclude(fmt::format("cannot include '{}': {}", name, failure.what()));
  }
  if (included.path.empty()) included.path = name;
  File file{.whole = {included.path, clean_text(included.content, included.path)},
            .blank = {included.path}};
  file.is_once_only = has_pragma_once(file.whole.content);
  return files_.emplace(key, std::move(file)).first->second;
}

void SourceFiles::check_limits(std::string_view from) const {
  try {
    limits::include_depth.check(open_.size() - 1, from);
    limits::include_count.check(include_count_, from);
    limits::source_size.check(total_size_, from);
  } catch (const Error&) {
    // Files may include each other behind guards, so only a cycle that goes on and on is a fault.
    const auto earlier = std::find(open_.rbegin() + 1, open_.rend(), open_.back());
    if (earlier == open_.rend()) throw;
    std::string cycle(open_.back());
    for (auto path = earlier.base(); path != open_.end(); ++path) {
      cycle += fmt::format(" -> {}", *path);
    }
    throw Error(HEDDLE_STATUS_COMPILE_FAILED, fmt::format("{}: include cycle: {}", from, cycle));
  }
}

}  // namespace heddle::sdk::shader
