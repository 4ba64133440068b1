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
    : function_(definition.include_function()), folders_(configuration.include_paths()) {
  if (!function_ && !definition.path().empty()) files_.insert(definition.path());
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

std::optional<IncludedFile> Includer::ask_application(const IncludeLookup& lookup) const try {
  if (!function_) return std::nullopt;
  return function_({lookup.name, lookup.from, lookup.kind == HEDDLE_INCLUDE_QUOTED});
} catch (const std::exception& failure) {
  throw Error(ErrorCode::compile_failed, failure.what());
} catch (...) {
  throw Error(ErrorCode::compile_failed, "the include function threw");
}

std::string Includer::look_up(IncludeLookup& lookup) {
  std::optional<IncludedFile> file = ask_application(lookup);
  if (!file) {
    const std::string path = find(lookup.name, lookup.from, lookup.kind);
    file = {path, read_file(path, include_limit_mib)};
  }
  lookup.path = std::move(file->path);
  lookup.content = digest_of(file->content);
  return std::move(file->content);
}

std::vector<IncludeLookup> Includer::take_lookups() {
  if (lookup_lost_) throw std::bad_alloc();
  return std::move(lookups_);
}

bool Includer::confirms(const std::vector<IncludeLookup>& earlier) {
  return std::ranges::all_of(earlier, [this](const IncludeLookup& then) {
    IncludeLookup now{then.name, then.from, then.kind};
    try {
      static_cast<void>(look_up(now));
    } catch (const std::runtime_error&) {
      // A failure is an answer like any other: a plugin may ask whether a file exists.
    }
    return now.path == then.path && now.content == then.content;
  });
}

heddle_status Includer::read(void* context, heddle_string name, heddle_string from,
                             heddle_include_kind kind, const heddle_sink* path,
                             const heddle_sink* content, const heddle_sink* error) noexcept {
  auto& self = *static_cast<Includer*>(context);
  try {
    self.lookups_.push_back({from_abi(name), from_abi(from), kind});
    write(content, self.look_up(self.lookups_.back()));
    write(path, self.lookups_.back().path);
    return HEDDLE_STATUS_OK;
  } catch (const std::bad_alloc&) {
    self.lookup_lost_ = true;
    return HEDDLE_STATUS_OUT_OF_MEMORY;
  } catch (const std::exception& failure) {
    write(error, failure.what());
    return HEDDLE_STATUS_COMPILE_FAILED;
  }
}

}  // namespace heddle::detail
