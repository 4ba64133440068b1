#include "settings/configuration_file.hpp"

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <sstream>

#include <fmt/core.h>
#include <toml++/toml.h>

#include "settings/selector.hpp"
#include "system/files.hpp"
#include "system/names.hpp"

namespace heddle::detail {
namespace {

constexpr std::size_t file_limit_mib = 1;

/// Falling.
constexpr std::pair<std::string_view, std::uint64_t> size_units[] = {{"TiB", 1ULL << 40},
                                                                     {"TB", 1'000'000'000'000},
                                                                     {"GiB", 1 << 30},
                                                                     {"GB", 1'000'000'000},
                                                                     {"MiB", 1 << 20},
                                                                     {"MB", 1'000'000},
                                                                     {"KiB", 1 << 10},
                                                                     {"kB", 1'000},
                                                                     {"B", 1}};

std::string spell(const toml::node& node) {
  std::ostringstream text;
  text << toml::toml_formatter(node, toml::format_flags::allow_unicode_strings |
                                         toml::format_flags::relaxed_float_precision);
  return text.str();
}

/// One key of the file, with its value.
class Entry {
 public:
  Entry(const std::string& file, const Entry* parent, const toml::key& key, const toml::node& node)
      : file_(&file),
        node_(&node),
        name_(key.str()),
        key_((parent != nullptr ? parent->key_ + "." : "") + spell_key({name_})),
        line_(key.source().begin.line) {}

  /// In the order of the file, so that the first mistake is the one reported.
  static std::vector<Entry> list(const std::string& file, const Entry* parent,
                                 const toml::table& table) {
    std::vector<Entry> entries;
    for (const auto& [key, node] : table) entries.emplace_back(file, parent, key, node);
    std::ranges::sort(entries, {}, &Entry::line_);
    return entries;
  }

  [[nodiscard]] const toml::node& node() const { return *node_; }
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] std::string origin() const { return fmt::format("{}:{}", *file_, line_); }
  [[nodiscard]] Setting setting(std::string value) const {
    return {key_, std::move(value), origin()};
  }

  [[noreturn]] void refuse_value(std::string_view wanted) const {
    throw Error(ErrorCode::invalid_setting,
                fmt::format("{}: '{}' must be {}, not {}", origin(), key_, wanted,
                            node_->is_table() ? "a table" : spell(*node_)));
  }

  [[noreturn]] void refuse_name(const std::vector<std::string>& known) const {
    throw Error(ErrorCode::invalid_setting,
                fmt::format("{}: unknown setting '{}'; {}", origin(), key_, suggest(name_, known)));
  }

  [[nodiscard]] std::vector<Entry> children() const {
    if (!node_->is_table()) refuse_value("a table");
    return list(*file_, this, *node_->as_table());
  }

  [[nodiscard]] std::string text() const {
    if (!node_->is_string()) refuse_value("a string");
    return node_->as_string()->get();
  }

  /// One string stands for a list of one.
  [[nodiscard]] std::vector<std::string> texts() const {
    if (node_->is_string()) return {text()};
    if (!node_->is_array()) refuse_value("a list of strings");
    std::vector<std::string> result;
    for (const toml::node& item : *node_->as_array()) {
      if (!item.is_string()) refuse_value("a list of strings");
      result.push_back(item.as_string()->get());
    }
    return result;
  }

  /// From the file's folder, or with "~/" from the user's.
  [[nodiscard]] std::string resolve(const std::string& path) const {
    const char* home = secure_getenv("HOME");
    const auto resolved = path.starts_with("~/") && home != nullptr
                              ? std::filesystem::path(home) / path.substr(2)
                              : std::filesystem::path(*file_).parent_path() / "." / path;
    return std::filesystem::absolute(resolved).lexically_normal().string();
  }

 private:
  const std::string* file_;
  const toml::node* node_;
  std::string name_;
  std::string key_;
  std::uint32_t line_;
};

SelectorList read_selectors(const Entry& entry, Configuration& configuration) {
  std::vector<std::string> selectors = entry.texts();
  if (selectors.empty()) entry.refuse_value("at least one device selector");
  for (const std::string& selector : selectors) check_selector_setting(selector, entry.origin());
  configuration.record(
      entry.setting(entry.node().is_string() ? spell(entry.node()) : spell_list(selectors)));
  return {std::move(selectors), entry.origin()};
}

Bounds read_bounds(const Entry& entry, Configuration& configuration) {
  const auto word = entry.node().value<std::string>();
  if (word != "checked" && word != "unchecked") entry.refuse_value(R"("checked" or "unchecked")");
  configuration.record(entry.setting(spell(entry.node())));
  return word == "checked" ? Bounds::checked : Bounds::unchecked;
}

CheckSetting read_check(const Entry& entry, Configuration& configuration) {
  const toml::node& node = entry.node();
  if (!node.is_boolean() && node.value<std::string>() != "nan") {
    entry.refuse_value(R"(true, false or "nan")");
  }
  configuration.record(entry.setting(spell(node)));
  if (!node.is_boolean()) return {Check::with_nan, entry.origin()};
  return {node.as_boolean()->get() ? Check::on : Check::off, entry.origin()};
}

void read_plugin_paths(const Entry& entry, Configuration& configuration) {
  for (const std::string& path : entry.texts()) {
    configuration.plugin_paths.push_back(entry.resolve(path));
  }
  configuration.record(entry.setting(spell_list(configuration.plugin_paths)));
}

/// In bytes.
std::optional<std::uint64_t> parse_size(const toml::node& node) {
  if (node.is_integer()) return node.value<std::uint64_t>();
  std::istringstream text(lower_case(node.value_or(std::string())));
  text.imbue(std::locale::classic());
  double number = 0;
  std::string unit = "b";
  if (!(text >> number) || number < 0) return std::nullopt;
  text >> unit >> std::ws;
  if (!text.eof()) return std::nullopt;
  for (const auto& [name, bytes] : size_units) {
    const double size = number * static_cast<double>(bytes);
    if (unit == lower_case(name) && size <= 0x1p63) return static_cast<std::uint64_t>(size);
  }
  return std::nullopt;
}

std::uint64_t read_size(const Entry& entry, Configuration& configuration) {
  const std::optional<std::uint64_t> size = parse_size(entry.node());
  if (!size) entry.refuse_value(R"(a size such as "1 GiB")");
  configuration.record(entry.setting(spell(entry.node())));
  return *size;
}

void read_cache(const Entry& section, Configuration& configuration) {
  CacheSettings& cache = configuration.cache;
  for (const Entry& entry : section.children()) {
    if (entry.name() == "directory") {
      if (entry.text().empty()) entry.refuse_value("a path");
      cache.directory = entry.resolve(entry.text());
      configuration.record(entry.setting(spell_text(*cache.directory)));
    } else if (entry.name() == "max_size") {
      cache.max_size = read_size(entry, configuration);
    } else if (entry.name() == "disk") {
      if (!entry.node().is_boolean()) entry.refuse_value("true or false");
      cache.disk = entry.node().as_boolean()->get();
      configuration.record(entry.setting(spell(entry.node())));
    } else {
      entry.refuse_name({"directory", "max_size", "disk"});
    }
  }
}

void read_memory(const Entry& section, Configuration& configuration) {
  for (const Entry& entry : section.children()) {
    if (entry.name() != "pool_size") entry.refuse_name({"pool_size"});
    configuration.pool_size = read_size(entry, configuration);
  }
}

/// The names are checked once the plugins are known, so that an absent backend's are ignored.
void read_backend(const Entry& section, Configuration& configuration) {
  for (const Entry& entry : section.children()) {
    const toml::node& node = entry.node();
    std::string value = node.is_string() ? entry.text() : spell(node);
    configuration.set_backend_option(
        {lower_case(section.name()), entry.name(), std::move(value), entry.origin()}, spell(node));
  }
}

void read_kernel(const Entry& section, Configuration& configuration) {
  KernelSettings& kernel = configuration.kernels[section.name()];
  for (const Entry& entry : section.children()) {
    if (entry.name() == "device") {
      kernel.devices = read_selectors(entry, configuration);
    } else if (entry.name() == "bounds") {
      kernel.bounds = read_bounds(entry, configuration);
    } else if (entry.name() == check_key) {
      kernel.check = read_check(entry, configuration);
    } else {
      entry.refuse_name({"device", "bounds", "check"});
    }
  }
}

toml::table parse(const std::string& path) {
  try {
    return toml::parse(read_file(path, file_limit_mib));
  } catch (const toml::parse_error& error) {
    const bool is_bare_word = error.description().ends_with("could not determine value type");
    throw Error(ErrorCode::invalid_setting,
                fmt::format("{}:{}: {}{}", path, error.source().begin.line, error.description(),
                            is_bare_word ? "; text needs quotes around it" : ""));
  } catch (const Error& error) {
    if (error.code() != ErrorCode::limit_exceeded) throw;
    throw Error(ErrorCode::invalid_setting, error.what());
  }
}

}  // namespace

void read_configuration_file(const std::string& path, Configuration& configuration) {
  const toml::table root = parse(path);
  for (const Entry& entry : Entry::list(path, nullptr, root)) {
    if (entry.name() == "devices") {
      configuration.devices = read_selectors(entry, configuration);
    } else if (entry.name() == "plugin_paths") {
      read_plugin_paths(entry, configuration);
    } else if (entry.name() == "bounds") {
      configuration.bounds = read_bounds(entry, configuration);
    } else if (entry.name() == check_key) {
      configuration.check = read_check(entry, configuration);
    } else if (entry.name() == "cache") {
      read_cache(entry, configuration);
    } else if (entry.name() == "memory") {
      read_memory(entry, configuration);
    } else if (entry.name() == "backends") {
      for (const Entry& section : entry.children()) read_backend(section, configuration);
    } else if (entry.name() == "kernels") {
      for (const Entry& section : entry.children()) read_kernel(section, configuration);
    } else {
      entry.refuse_name(
          {"devices", "plugin_paths", "bounds", "check", "cache", "memory", "backends", "kernels"});
    }
  }
}

std::string spell_text(const std::string& text) { return spell(toml::value<std::string>(text)); }

std::string spell_list(const std::vector<std::string>& texts) {
  std::vector<std::string> items;
  std::ranges::transform(texts, std::back_inserter(items), spell_text);
  return "[" + join(items) + "]";
}

std::string spell_key(std::initializer_list<std::string_view> parts) {
  std::vector<std::string> spelt;
  for (const std::string_view part : parts) {
    const bool bare = !part.empty() && lower_case(part).find_first_not_of(
                                           "abcdefghijklmnopqrstuvwxyz0123456789_-") == part.npos;
    spelt.push_back(bare ? std::string(part) : spell_text(std::string(part)));
  }
  return join(spelt, ".");
}

std::string spell_size(std::uint64_t bytes) {
  // TOML's integers stop there.
  bytes = std::min<std::uint64_t>(bytes, INT64_MAX);
  for (const auto& [name, size] : size_units) {
    if (size > 1 && bytes != 0 && bytes % size == 0)
      return fmt::format("\"{} {}\"", bytes / size, name);
  }
  return std::to_string(bytes);
}

std::string spell_untyped(const std::string& text) {
  const bool number = !text.empty() && text.find_first_not_of("0123456789") == text.npos;
  return number || text == "true" || text == "false" ? text : spell_text(text);
}

}  // namespace heddle::detail
