// Files that only this user can have written. Failures throw `unreadable_file`, with the path.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace heddle::detail {

/// Owns a file descriptor.
class OpenFile {
 public:
  OpenFile(int descriptor, std::string path) : descriptor_(descriptor), path_(std::move(path)) {}
  OpenFile(OpenFile&& other) noexcept
      : descriptor_(std::exchange(other.descriptor_, -1)), path_(std::move(other.path_)) {}
  ~OpenFile();

  [[nodiscard]] int descriptor() const noexcept { return descriptor_; }
  [[nodiscard]] const std::string& path() const noexcept { return path_; }

  [[nodiscard]] std::uint64_t size() const;
  void append(std::string_view bytes) const;
  void resize(std::uint64_t new_size) const;

 private:
  void check_size_limit(std::uint64_t new_size) const;

  int descriptor_;
  std::string path_;
};

struct FolderItem {
  std::string name;
  std::uint64_t size = 0;
  std::chrono::system_clock::time_point modified;
};

/// A folder that this user owns and nobody else can write. It is checked once it is open, and all
/// else goes through that descriptor, so that nobody can swap the folder afterwards.
class PrivateFolder {
 public:
  /// Nothing if it does not exist. `parent` may be anybody's, but no other user's link.
  [[nodiscard]] static std::optional<PrivateFolder> find(const std::string& parent,
                                                         const std::string& name);
  /// The same, making what is missing.
  [[nodiscard]] static PrivateFolder make(const std::string& parent, const std::string& name);

  [[nodiscard]] std::optional<PrivateFolder> find_child(const std::string& name) const;
  [[nodiscard]] PrivateFolder make_child(const std::string& name) const;

  /// All but its subfolders.
  [[nodiscard]] std::vector<FolderItem> items() const;

  /// Nothing unless it is a plain file of at most `limit` bytes, and as private as the folder.
  [[nodiscard]] std::optional<std::string> read(const std::string& name, std::uint64_t limit) const;

  /// Makes the file if it is missing.
  [[nodiscard]] OpenFile open_to_append(const std::string& name) const;

  /// Sets the time of modification to now, if it can.
  void touch(const std::string& name) const noexcept;

  /// Replaces `new_name` in one step. Like `remove`, it does nothing if the file has gone.
  void move(const std::string& name, const PrivateFolder& target,
            const std::string& new_name) const;
  void remove(const std::string& name) const;

 private:
  explicit PrivateFolder(OpenFile folder) : folder_(std::move(folder)) {}
  static std::optional<PrivateFolder> open_checked(int at, const std::string& name,
                                                   std::string path);
  [[nodiscard]] std::string path_of(const std::string& name) const;

  OpenFile folder_;
};

}  // namespace heddle::detail
