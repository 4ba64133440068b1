#pragma once

#include <deque>
#include <filesystem>
#include <map>
#include <tuple>

#include <heddle/kernel_definition.hpp>

namespace heddle::embed {

/// Kernel files and all that they may include, whatever is defined when they are compiled.
class Sources {
 public:
  struct File {
    std::filesystem::path path;
    /// What the program calls it, which is relative to the current folder.
    std::string name;
    std::string content;
  };

  /// The including file, the name as it is written, and whether that is in quotes.
  using Directive = std::tuple<std::size_t, std::string, bool>;

  explicit Sources(std::vector<std::filesystem::path> include_folders)
      : folders_(std::move(include_folders)) {}

  /// Gives a kernel's index among the files.
  std::size_t add_kernel(const KernelDefinition& definition);

  /// Serves a compile whose files go by their whole paths, and keeps what it finds.
  [[nodiscard]] std::optional<IncludedFile> include(const IncludeRequest& request);

  [[nodiscard]] const std::deque<File>& files() const { return files_; }
  [[nodiscard]] const std::map<Directive, std::size_t>& includes() const { return includes_; }

 private:
  std::size_t add(const std::filesystem::path& path, bool is_text);
  void scan(std::size_t file);
  std::optional<std::size_t> resolve(const Directive& directive);

  std::vector<std::filesystem::path> folders_;
  std::deque<File> files_;
  std::map<Directive, std::size_t> includes_;
};

}  // namespace heddle::embed
