#pragma once

#include <map>
#include <set>
#include <stdexcept>
#include <tuple>

#include <heddle/sdk/compiler.hpp>

namespace heddle::sdk::shader {

/// The includer could not read a file. Only the compiler knows which line asked for it.
class MissingInclude : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A kernel's source and its includes, as clean text. Each include is read once, however many
/// passes are made over the source.
class SourceFiles {
 public:
  /// Throws `Error` if the source is not text that could be a kernel.
  SourceFiles(std::string name, std::string_view bytes, Includer includer);

  [[nodiscard]] const IncludedFile& root() const { return root_; }
  /// The root, and then each file that has been read, perhaps more than once.
  [[nodiscard]] std::vector<const IncludedFile*> all() const;

  /// Starts a pass over the source.
  void rewind();

  /// `depth` is 1 for an include in the root. The result lives as long as this does.
  /// Throws `MissingInclude` or `Error`.
  [[nodiscard]] const IncludedFile& include(std::string_view name, std::string_view from,
                                            heddle_include_kind kind, std::size_t depth);

 private:
  struct File {
    IncludedFile whole;
    /// Has no content. It stands in for a file with `#pragma once` after the first time.
    IncludedFile blank;
    bool is_once_only = false;
  };

  const File& read(std::string_view name, std::string_view from, heddle_include_kind kind);
  void check_limits(std::string_view from) const;

  IncludedFile root_;
  Includer includer_;
  std::map<std::tuple<std::string, std::string, heddle_include_kind>, File> files_;
  /// In this pass: the paths that are open, outermost first, and all that have been.
  std::vector<std::string_view> open_;
  std::set<std::string_view> seen_;
  std::uint64_t include_count_ = 0;
  std::uint64_t total_size_ = 0;
};

}  // namespace heddle::sdk::shader
