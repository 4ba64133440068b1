#include "kernels/includer.hpp"

#include <filesystem>

#include <fmt/core.h>

#include "plugins/boundary.hpp"
#include "system/files.hpp"
#include "system/names.hpp"

namespace heddle::detail {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t include_limit_mib = 64;

void write(const heddle_sink* sink, std::string_view text) {
  sink->write(sink->context, text.data(), text.size());
}

}  // namespace

Includer::Includer(const KernelDefinition& definition, const KernelConfiguration& configuration)
    : folders_(configuration.include_paths()) {
  if (!definition.path().empty()) files_.insert(definition.path());
}

std::string Includer::find(const std::string& name, const std::string& from,
                           heddle_include_kind kind) {
  std::vector<std::string> folders = folders_;
  if (kind == HEDDLE_INCLUDE_QUOTED && files_.contains(from)) {
    folders.insert(folders.begin(), fs::absolute(from).parent_path().string());
  }
  // Sources written on Windows may separate folders with backslashes.
  std::string spelt = name;
  std::ranges::replace(spelt, '\\', '/');
  if (spelt.starts_with('/')) folders = {"/"};
  for (const std::string& folder : folders) {
    const fs::path file = fs::path(folder) / spelt;
    if (std::error_code ignored; fs::is_regular_file(file, ignored)) {
      return *files_.insert(fs::canonical(file).string()).first;
    }
  }
  throw Error(ErrorCode::compile_failed,
              folders.empty() ? "there is no include path to look in"
                              : fmt::format("there is no such file in {}", join(folders)));
}

heddle_status Includer::read(void* context, heddle_string name, heddle_string from,
                             heddle_include_kind kind, const heddle_sink* path,
                             const heddle_sink* content, const heddle_sink* error) noexcept {
  try {
    const std::string file =
        static_cast<Includer*>(context)->find(from_abi(name), from_abi(from), kind);
    write(content, read_file(file, include_limit_mib));
    write(path, file);
    return HEDDLE_STATUS_OK;
  } catch (const std::exception& failure) {
    write(error, failure.what());
    return HEDDLE_STATUS_COMPILE_FAILED;
  }
}

}  // namespace heddle::detail
