#include "plugins/plugin.hpp"

#include <climits>
#include <filesystem>
#include <fstream>

#include <boost/dll/shared_library.hpp>
#include <dlfcn.h>
#include <elf.h>
#include <fmt/core.h>

#include "plugins/boundary.hpp"
#include "plugins/build_id.hpp"
#include "settings/selector.hpp"

namespace heddle::detail {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void refuse_plugin(const std::string& reason) {
  throw Error(ErrorCode::unsupported, reason);
}

/// The loader's own record of the folder is absolute, which the name that it gives for the file is
/// not if the library was found through a relative search path.
fs::path library_folder() {
  Dl_info symbol{};
  void* library = nullptr;
  std::array<char, PATH_MAX> folder{};
  if (dladdr1(reinterpret_cast<void*>(&library_folder), &symbol, &library, RTLD_DL_LINKMAP) == 0 ||
      dlinfo(library, RTLD_DI_ORIGIN, folder.data()) != 0) {
    throw Error(ErrorCode::internal, "cannot find the folder that libheddle was loaded from");
  }
  return fs::weakly_canonical(folder.data());
}

std::vector<fs::path> list_folder(const fs::path& folder) {
  std::vector<fs::path> files;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error); entry != end(entry); entry.increment(error)) {
    if (entry->path().extension() == ".so") files.push_back(entry->path());
  }
  // It is a plugin's file, or else loading it will say what is wrong with the path.
  if (error) return {folder};
  std::ranges::sort(files);
  return files;
}

/// The loader maps a file without looking at its length, and dies of SIGBUS on a short one.
void refuse_if_truncated(const std::string& path) {
  std::error_code error;
  const std::uintmax_t size = fs::file_size(path, error);
  if (error) refuse_plugin("cannot read it: " + error.message());
  std::ifstream file(path, std::ios::binary);
  Elf64_Ehdr header{};
  file.read(reinterpret_cast<char*>(&header), sizeof header);
  if (std::memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_ident[EI_CLASS] != ELFCLASS64) {
    return;
  }
  file.seekg(static_cast<std::streamoff>(header.e_phoff));
  for (int i = 0; i < header.e_phnum; ++i) {
    Elf64_Phdr segment{};
    file.read(reinterpret_cast<char*>(&segment), sizeof segment);
    if (!file || segment.p_offset + segment.p_filesz > size) refuse_plugin("the file is truncated");
  }
}

heddle_plugin_entry_function& find_entry(const std::string& path) {
  namespace dll = boost::dll;
  const auto mode = dll::load_mode::rtld_now | dll::load_mode::rtld_local |
                    static_cast<dll::load_mode::type>(RTLD_NODELETE);
  std::error_code error;
  const dll::shared_library library(path, mode, error);
  if (error) {
    const char* reason = dlerror();
    refuse_plugin("cannot load it: " + (reason != nullptr ? reason : error.message()));
  }
  if (!library.has(HEDDLE_PLUGIN_ENTRY_NAME))
    refuse_plugin("it does not export " HEDDLE_PLUGIN_ENTRY_NAME);
  return library.get<heddle_plugin_entry_function>(HEDDLE_PLUGIN_ENTRY_NAME);
}

heddle_plugin read_table(heddle_plugin_entry_function& entry) {
  const heddle_plugin* table = entry(HEDDLE_ABI_LEVEL);
  if (table == nullptr) {
    refuse_plugin(fmt::format("it does not support this host's ABI level, {}", HEDDLE_ABI_LEVEL));
  }
  return read_growable(table);
}

template <class... Call>
void require_calls(std::string_view group, Call... calls) {
  if ((!calls || ...)) refuse_plugin(fmt::format("its table lacks {} call", group));
}

}  // namespace

std::vector<std::string> find_plugins(const std::vector<std::string>& paths, bool beside_library) {
  std::vector<fs::path> places(paths.begin(), paths.end());
  std::error_code ignored;
  if (beside_library) {
    const fs::path folder = library_folder() / "heddle";
    if (fs::exists(folder, ignored)) places.push_back(folder);
  }
  std::vector<std::string> files;
  for (const fs::path& place : places) {
    for (const fs::path& file : list_folder(place)) {
      const auto same = [&](const std::string& seen) {
        return seen == file.string() || fs::equivalent(seen, file, ignored);
      };
      if (std::ranges::none_of(files, same)) files.push_back(file.string());
    }
  }
  return files;
}

Plugin load_plugin(const std::string& absolute_path) {
  refuse_if_truncated(absolute_path);
  heddle_plugin_entry_function& entry = find_entry(absolute_path);
  const heddle_plugin table = read_table(entry);
  if (table.abi_level == 0 || table.abi_level > HEDDLE_ABI_LEVEL) {
    refuse_plugin(fmt::format("it answered with ABI level {}, and this host's highest is {}",
                              table.abi_level, HEDDLE_ABI_LEVEL));
  }
  Plugin plugin{.name = from_abi(table.name),
                .version = from_abi(table.version),
                .build = build_id(absolute_path, reinterpret_cast<const void*>(&entry)),
                .option_names = from_abi(table.option_names),
                .instance = read_growable(table.instance),
                .device = read_growable(table.device),
                .buffer = read_growable(table.buffer),
                .compiler = read_growable(table.compiler),
                .kernel = read_growable(table.kernel),
                .queue = read_growable(table.queue),
                .get_extension = table.get_extension};
  require_calls("an instance", plugin.instance.create, plugin.instance.destroy);
  require_calls("a device", plugin.device.count, plugin.device.describe, plugin.device.open,
                plugin.device.close);
  require_calls("a buffer", plugin.buffer.create, plugin.buffer.destroy);
  require_calls("a compiler", plugin.compiler.translate, plugin.compiler.compile);
  require_calls("a kernel", plugin.kernel.load, plugin.kernel.destroy);
  require_calls("a queue", plugin.queue.create, plugin.queue.destroy, plugin.queue.submit,
                plugin.queue.wait, plugin.queue.cancel);
  require_calls("the get_extension", plugin.get_extension);
  if (plugin.name.empty() || plugin.name == any_gpu || plugin.name == fastest_device ||
      plugin.name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_") != plugin.name.npos) {
    refuse_plugin(fmt::format("'{}' cannot be a backend's name", plugin.name));
  }
  return plugin;
}

}  // namespace heddle::detail
