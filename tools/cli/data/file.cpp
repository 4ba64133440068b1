#include "cli/data/file.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <memory>

#include <strings.h>
#include <unistd.h>

namespace heddle::cli {
namespace {

namespace fs = std::filesystem;

struct CloseFile {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, CloseFile>;

}  // namespace

Format format_of(std::string_view path) {
  const std::string extension(path.substr(path.size() - std::min<std::size_t>(path.size(), 4)));
  const auto is = [&](const char* wanted) { return strcasecmp(extension.c_str(), wanted) == 0; };
  return is(".npy")   ? Format::npy
         : is(".png") ? Format::png
         : is(".bin") ? Format::bin
                      : Format::none;
}

void check_fits_in_memory(std::uint64_t size) {
  const std::uint64_t memory = checked_product(sysconf(_SC_PHYS_PAGES), sysconf(_SC_PAGESIZE));
  if (size <= memory) return;
  throw Error(ErrorCode::out_of_memory,
              fmt::format("{} bytes are more than this machine's memory, {}", size, memory));
}

Bytes read_file(const std::string& path) {
  std::error_code error;
  const std::uint64_t size = fs::file_size(path, error);
  if (error) throw UsageError("cannot read: {}", error.message());
  check_fits_in_memory(size);

  const File file(std::fopen(path.c_str(), "rb"));
  if (!file) throw UsageError("cannot read: {}", std::strerror(errno));
  Bytes bytes(size);
  if (size > 0 && std::fread(bytes.data(), 1, size, file.get()) != size) {
    throw UsageError("cannot read: {}", std::feof(file.get()) ? "it shrank" : std::strerror(errno));
  }
  return bytes;
}

std::string resolved_path(const std::string& path) {
  std::error_code error;
  const fs::path resolved = fs::weakly_canonical(fs::absolute(path), error);
  if (error) throw UsageError("cannot write: {}", error.message());
  return resolved;
}

void check_writable(const std::string& path) {
  const fs::path target = resolved_path(path);
  const bool exists = fs::exists(target);
  if (exists && !fs::is_regular_file(target)) throw UsageError("cannot write: not a regular file");
  if (access(target.parent_path().c_str(), W_OK) != 0 ||
      (exists && access(target.c_str(), W_OK) != 0)) {
    throw UsageError("cannot write: {}", std::strerror(errno));
  }
}

void replace_file(const std::string& path, ByteSpan bytes) {
  check_writable(path);
  const fs::path target = resolved_path(path);
  const fs::path draft = target.parent_path() / fmt::format(".heddle-{}.part", getpid());
  const File file(std::fopen(draft.c_str(), "wbx"));
  if (!file) throw UsageError("cannot write: {}", std::strerror(errno));

  std::error_code ignored;
  if (fs::exists(target)) fs::permissions(draft, fs::status(target).permissions(), ignored);
  const bool written =
      bytes.empty() || std::fwrite(bytes.data(), 1, bytes.size(), file.get()) == bytes.size();
  if (!written || std::fflush(file.get()) != 0 || fsync(fileno(file.get())) != 0 ||
      std::rename(draft.c_str(), target.c_str()) != 0) {
    const int reason = errno;
    fs::remove(draft, ignored);
    throw UsageError("cannot write: {}", std::strerror(reason));
  }
}

}  // namespace heddle::cli
