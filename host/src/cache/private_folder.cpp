#include "cache/private_folder.hpp"

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <memory>

#include <dirent.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <heddle/error.hpp>

namespace heddle::detail {
namespace {

using FileStatus = struct stat;

/// A link is never followed, and a pipe never waited for.
constexpr int careful_open = O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK;

[[noreturn]] void fail_to(std::string_view action, const std::string& path, int cause) {
  throw Error(ErrorCode::unreadable_file, fmt::format("cannot {} '{}': {}", action, path,
                                                      std::generic_category().message(cause)));
}

[[noreturn]] void distrust(const std::string& path, std::string_view reason) {
  throw Error(ErrorCode::unreadable_file, fmt::format("'{}' is not trusted, as {}", path, reason));
}

FileStatus status_of(const OpenFile& file) {
  FileStatus status{};
  if (fstat(file.descriptor(), &status) != 0) fail_to("read", file.path(), errno);
  return status;
}

/// Empty if nobody but this user can have written it.
std::string_view why_not_private(const FileStatus& status) {
  if (status.st_uid != geteuid()) return "another user owns it";
  // An access list that lets anybody write shows in the group's bits.
  if ((status.st_mode & (S_IWGRP | S_IWOTH)) != 0) return "others can write to it";
  return {};
}

void refuse_foreign_link(std::string path) {
  // With a slash at its end, a link's path names its target.
  while (path.size() > 1 && path.ends_with('/')) path.pop_back();
  FileStatus status{};
  if (lstat(path.c_str(), &status) == 0 && S_ISLNK(status.st_mode) && status.st_uid != geteuid() &&
      status.st_uid != 0) {
    distrust(path, "it is another user's symbolic link");
  }
}

}  // namespace

OpenFile::~OpenFile() {
  if (descriptor_ >= 0) close(descriptor_);
}

std::uint64_t OpenFile::size() const {
  return static_cast<std::uint64_t>(status_of(*this).st_size);
}

void OpenFile::check_size_limit(std::uint64_t new_size) const {
  // Passing this limit would end the application with a signal.
  rlimit limit{};
  if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && new_size > limit.rlim_cur) {
    fail_to("write", path_, EFBIG);
  }
}

void OpenFile::append(std::string_view bytes) const {
  check_size_limit(size() + bytes.size());
  while (!bytes.empty()) {
    const ssize_t count = TEMP_FAILURE_RETRY(::write(descriptor_, bytes.data(), bytes.size()));
    if (count < 0) fail_to("write", path_, errno);
    bytes.remove_prefix(static_cast<std::size_t>(count));
  }
}

void OpenFile::resize(std::uint64_t new_size) const {
  check_size_limit(new_size);
  if (ftruncate(descriptor_, static_cast<off_t>(new_size)) != 0) fail_to("write", path_, errno);
}

std::optional<PrivateFolder> PrivateFolder::open_checked(int at, const std::string& name,
                                                         std::string path) {
  const int descriptor = openat(at, name.c_str(), O_RDONLY | O_DIRECTORY | careful_open);
  if (descriptor < 0) {
    const int cause = errno;
    if (cause == ENOENT) return std::nullopt;
    if (FileStatus link{};
        fstatat(at, name.c_str(), &link, AT_SYMLINK_NOFOLLOW) == 0 && S_ISLNK(link.st_mode)) {
      distrust(path, "it is a symbolic link");
    }
    fail_to("open", path, cause);
  }
  OpenFile folder(descriptor, std::move(path));
  if (const auto reason = why_not_private(status_of(folder)); !reason.empty()) {
    distrust(folder.path(), reason);
  }
  return PrivateFolder(std::move(folder));
}

std::optional<PrivateFolder> PrivateFolder::find(const std::string& parent,
                                                 const std::string& name) {
  refuse_foreign_link(parent);
  const std::string path = std::filesystem::path(parent) / name;
  return open_checked(AT_FDCWD, path, path);
}

PrivateFolder PrivateFolder::make(const std::string& parent, const std::string& name) {
  if (auto found = find(parent, name)) return std::move(*found);
  std::error_code failure;
  std::filesystem::create_directories(parent, failure);
  if (failure) fail_to("make", parent, failure.value());
  const std::string path = std::filesystem::path(parent) / name;
  if (mkdir(path.c_str(), S_IRWXU) != 0 && errno != EEXIST) fail_to("make", path, errno);
  if (auto made = find(parent, name)) return std::move(*made);
  fail_to("open", path, ENOENT);
}

std::optional<PrivateFolder> PrivateFolder::find_child(const std::string& name) const {
  return open_checked(folder_.descriptor(), name, path_of(name));
}

PrivateFolder PrivateFolder::make_child(const std::string& name) const {
  const std::string path = path_of(name);
  if (mkdirat(folder_.descriptor(), name.c_str(), S_IRWXU) != 0 && errno != EEXIST) {
    fail_to("make", path, errno);
  }
  if (auto made = find_child(name)) return std::move(*made);
  fail_to("open", path, ENOENT);
}

std::vector<FolderItem> PrivateFolder::items() const {
  // A listing takes over its descriptor.
  const int descriptor = openat(folder_.descriptor(), ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor < 0) fail_to("list", folder_.path(), errno);
  const auto close_listing = [](DIR* finished) { closedir(finished); };
  const std::unique_ptr<DIR, decltype(close_listing)> listing(fdopendir(descriptor));
  if (!listing) {
    close(descriptor);
    throw std::bad_alloc();
  }
  std::vector<FolderItem> found;
  while (const dirent* item = readdir(listing.get())) {
    FileStatus status{};
    if (fstatat(descriptor, item->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0) continue;
    if (S_ISDIR(status.st_mode)) continue;
    // File systems hold times that the clock cannot.
    const auto seconds = std::clamp<std::time_t>(status.st_mtim.tv_sec, 0, std::time_t{1} << 33);
    found.push_back({item->d_name, static_cast<std::uint64_t>(status.st_size),
                     std::chrono::system_clock::from_time_t(seconds) +
                         std::chrono::nanoseconds(status.st_mtim.tv_nsec)});
  }
  return found;
}

std::optional<std::string> PrivateFolder::read(const std::string& name, std::uint64_t limit) const {
  std::string path = path_of(name);
  const int descriptor = openat(folder_.descriptor(), name.c_str(), O_RDONLY | careful_open);
  if (descriptor < 0) return std::nullopt;
  const OpenFile file(descriptor, std::move(path));
  const FileStatus status = status_of(file);
  const auto size = static_cast<std::uint64_t>(status.st_size);
  if (!S_ISREG(status.st_mode) || size > limit || !why_not_private(status).empty()) {
    return std::nullopt;
  }
  std::string bytes(size, '\0');
  for (std::size_t done = 0; done < size;) {
    const ssize_t count = TEMP_FAILURE_RETRY(::read(descriptor, &bytes[done], size - done));
    if (count <= 0) return std::nullopt;
    done += static_cast<std::size_t>(count);
  }
  return bytes;
}

OpenFile PrivateFolder::open_to_append(const std::string& name) const {
  std::string path = path_of(name);
  const int descriptor = openat(folder_.descriptor(), name.c_str(),
                                O_WRONLY | O_APPEND | O_CREAT | careful_open, S_IRUSR | S_IWUSR);
  if (descriptor < 0) fail_to("write", path, errno);
  return {descriptor, std::move(path)};
}

void PrivateFolder::touch(const std::string& name) const noexcept {
  // The file system's own idea of now moves in steps of milliseconds, which would leave ties.
  timespec times[2] = {{.tv_nsec = UTIME_OMIT}, {}};
  clock_gettime(CLOCK_REALTIME, &times[1]);
  utimensat(folder_.descriptor(), name.c_str(), times, AT_SYMLINK_NOFOLLOW);
}

void PrivateFolder::move(const std::string& name, const PrivateFolder& target,
                         const std::string& new_name) const {
  if (renameat(folder_.descriptor(), name.c_str(), target.folder_.descriptor(), new_name.c_str()) ==
      0) {
    return;
  }
  if (const int cause = errno; cause != ENOENT) fail_to("write", target.path_of(new_name), cause);
}

void PrivateFolder::remove(const std::string& name) const {
  if (unlinkat(folder_.descriptor(), name.c_str(), 0) == 0) return;
  if (const int cause = errno; cause != ENOENT) fail_to("remove", path_of(name), cause);
}

std::string PrivateFolder::path_of(const std::string& name) const {
  return folder_.path() + '/' + name;
}

}  // namespace heddle::detail
