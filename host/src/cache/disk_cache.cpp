// Listing a full cache takes far longer than a compile, so a running total is kept, as the length
// of a file: a writer appends a byte for each KiB that it adds, which needs no lock. It appends
// before its entry appears and never subtracts, so a kill or a replaced entry leaves the total too
// high, and that only brings the next eviction forward. Eviction counts afresh.
#include "cache/disk_cache.hpp"

#include <algorithm>
#include <filesystem>
#include <random>

#include <fmt/core.h>
#include <unistd.h>

#include "cache/entry_format.hpp"

namespace heddle::detail {
namespace {

constexpr const char* tally_name = "tally";
constexpr std::uint64_t tally_unit = 1024;

/// Entries are written here and then moved, so that what killed writers leave is quick to find.
constexpr const char* drafts_name = "drafts";
/// To remove a draft that is still being written costs only that entry.
constexpr std::chrono::minutes draft_lifetime(1);

constexpr std::uint64_t max_entry_size = std::uint64_t{256} << 20;

std::uint64_t tally_units(std::uint64_t size) { return (size + tally_unit - 1) / tally_unit; }

std::string entry_name(Digest key, CacheEntry::Kind kind) {
  return fmt::format("{}.{}", key.hex(), to_string(kind));
}

/// Nothing for a name that is not an entry's. Such a file is left alone.
std::optional<CacheEntry::Kind> kind_of_entry(std::string_view name) {
  constexpr std::size_t digits = 2 * sizeof(Digest);
  if (name.find_first_not_of("0123456789abcdef") != digits || name[digits] != '.') return {};
  for (const auto kind : {CacheEntry::Kind::module, CacheEntry::Kind::code}) {
    if (name.substr(digits + 1) == to_string(kind)) return kind;
  }
  return std::nullopt;
}

/// The most recently used is first.
std::vector<FolderItem> list_entries(const PrivateFolder& folder) {
  std::vector<FolderItem> items = folder.items();
  std::erase_if(items, [](const FolderItem& item) { return !kind_of_entry(item.name); });
  std::ranges::sort(items, std::greater(), &FolderItem::modified);
  return items;
}

std::optional<UnsealedEntry> read_entry(const PrivateFolder& folder, const std::string& name) {
  const std::optional<std::string> file = folder.read(name, max_entry_size);
  std::optional<UnsealedEntry> entry = file ? unseal_entry(*file) : std::nullopt;
  if (entry && !name.starts_with(entry->key.digest.hex())) return std::nullopt;
  return entry;
}

void remove_stale_drafts(const PrivateFolder& drafts) {
  const auto now = std::chrono::system_clock::now();
  for (const FolderItem& item : drafts.items()) {
    if (std::chrono::abs(now - item.modified) > draft_lifetime) drafts.remove(item.name);
  }
}

}  // namespace

DiskCache::DiskCache(CacheSettings settings, Log& log)
    : settings_(std::move(settings)),
      user_folder_(fmt::format("user-{}", geteuid())),
      // The tally's own byte counts too.
      full_(settings_.max_size / (tally_unit + 1)),
      roomy_(full_ - full_ / 10),
      log_(log) {}

std::optional<std::string> DiskCache::read(const CacheKey& key, CacheEntry::Kind kind) {
  if (!takes(key)) return std::nullopt;
  try {
    const std::optional<PrivateFolder> folder = find_folder();
    if (!folder) return std::nullopt;
    const std::string name = entry_name(key.digest, kind);
    std::optional<UnsealedEntry> entry = read_entry(*folder, name);
    if (!entry) return std::nullopt;
    folder->touch(name);
    return std::move(entry->payload);
  } catch (const Error& error) {
    warn(error);
    return std::nullopt;
  }
}

void DiskCache::write(const CacheKey& key, CacheEntry::Kind kind, const std::string& payload) {
  if (!takes(key)) return;
  const std::string file = seal_entry(key, payload);
  if (file.size() > max_entry_size || tally_units(file.size()) > roomy_) {
    log_(LogLevel::info,
         fmt::format("kernel '{}': its {} of {} bytes is too large for the disk cache", key.kernel,
                     to_string(kind), file.size()));
    return;
  }
  try {
    store(entry_name(key.digest, kind), file);
  } catch (const Error& error) {
    warn(error);
  }
}

void DiskCache::store(const std::string& name, std::string_view file) const {
  const PrivateFolder folder = PrivateFolder::make(*settings_.directory, user_folder_);
  const PrivateFolder drafts = folder.make_child(drafts_name);
  remove_stale_drafts(drafts);
  const OpenFile tally = folder.open_to_append(tally_name);
  // An empty tally may be one that was lost.
  const bool uncounted = tally.size() == 0;
  // Processes in different containers can have the same number.
  const std::string draft = fmt::format("{}.{}.{:08x}", name, getpid(), std::random_device()());
  try {
    // It is not synced: what a power cut leaves of it fails its checksum.
    drafts.open_to_append(draft).append(file);
    drafts.touch(draft);
    tally.append(std::string(tally_units(file.size()), '\0'));
    drafts.move(draft, folder, name);
  } catch (const Error&) {
    drafts.remove(draft);
    throw;
  }
  if (uncounted || tally.size() > full_) evict(folder, tally);
}

void DiskCache::evict(const PrivateFolder& folder, const OpenFile& tally) const {
  const std::uint64_t before = tally.size();
  std::vector<FolderItem> items = list_entries(folder);
  std::uint64_t total = 0;
  for (const FolderItem& item : items) total += tally_units(item.size);
  for (; total > roomy_; items.pop_back()) {
    folder.remove(items.back().name);
    total -= tally_units(items.back().size);
  }
  const std::uint64_t added_meanwhile = std::max(tally.size(), before) - before;
  tally.resize(total + added_meanwhile);
}

std::optional<std::string> DiskCache::folder_path() const {
  if (!settings_.directory) return std::nullopt;
  return (std::filesystem::path(*settings_.directory) / user_folder_).string();
}

std::vector<StoredEntry> DiskCache::entries() const {
  std::vector<StoredEntry> all;
  const std::optional<PrivateFolder> folder = find_folder();
  if (!folder) return all;
  const std::string prefix = *folder_path() + '/';
  for (const FolderItem& item : list_entries(*folder)) {
    const std::optional<UnsealedEntry> entry = read_entry(*folder, item.name);
    all.push_back({prefix + item.name, *kind_of_entry(item.name), item.size, item.modified,
                   entry.has_value(), entry ? entry->key.kernel : "",
                   entry ? entry->key.device : ""});
  }
  return all;
}

std::size_t DiskCache::clear() const {
  const std::optional<PrivateFolder> folder = find_folder();
  if (!folder) return 0;
  const std::vector<FolderItem> items = list_entries(*folder);
  for (const FolderItem& item : items) folder->remove(item.name);
  if (const std::optional<PrivateFolder> drafts = folder->find_child(drafts_name)) {
    for (const FolderItem& item : drafts->items()) drafts->remove(item.name);
  }
  folder->remove(tally_name);
  return items.size();
}

bool DiskCache::takes(const CacheKey& key) const noexcept {
  return key.lasting && settings_.directory && settings_.disk && settings_.max_size != 0;
}

std::optional<PrivateFolder> DiskCache::find_folder() const {
  if (!settings_.directory) return std::nullopt;
  return PrivateFolder::find(*settings_.directory, user_folder_);
}

void DiskCache::warn(const Error& error) {
  log_(warned_.exchange(true) ? LogLevel::debug : LogLevel::warning,
       fmt::format("new kernels are cached only in memory: {}", error.what()));
}

}  // namespace heddle::detail
