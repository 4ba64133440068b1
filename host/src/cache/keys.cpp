#include "cache/keys.hpp"

#include <filesystem>

#include "cache/entry_format.hpp"
#include "plugins/accelerator.hpp"

namespace heddle::detail {
namespace {

/// Hashes values so that no two sequences of them run together into the same bytes.
class KeyHasher {
 public:
  template <class... Values>
  KeyHasher& operator()(const Values&... values) {
    (add(values), ...);
    return *this;
  }

  [[nodiscard]] Digest digest() const { return digest_of(bytes_); }

 private:
  template <class T>
    requires std::is_integral_v<T> || std::is_enum_v<T>
  void add(T value) {
    const auto wide = static_cast<std::uint64_t>(value);
    bytes_.append(reinterpret_cast<const char*>(&wide), sizeof wide);
  }

  void add(const std::string& text) {
    add(text.size());
    bytes_ += text;
  }

  void add(Digest value) { (*this)(value.high, value.low); }
  void add(Dim3 size) { (*this)(size.x, size.y, size.z); }
  void add(const TextPairs::value_type& pair) { (*this)(pair.first, pair.second); }

  template <class T>
  void add(const std::optional<T>& value) {
    add(value.has_value());
    if (value) add(*value);
  }

  template <class T>
  void add(const std::vector<T>& values) {
    add(values.size());
    for (const T& value : values) add(value);
  }

  std::string bytes_;
};

/// Where a path leads from the current folder. Two projects that spell their paths alike then have
/// a module each, and do not keep replacing one.
std::string anchored(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::absolute(path, ignored).string();
}

}  // namespace

CacheKey module_key(const Accelerator& device, const KernelDefinition& definition,
                    const KernelConfiguration& configuration) {
  const DeviceInfo& info = device.info();
  KeyHasher hash;
  hash(cache_format_version, device.plugin().name, device.plugin().version, device.identity());
  const bool lasting = !device.identity().empty();
  if (!lasting) hash(info.id);
  // A driver's own settings can change these and leave its version, and so the identity, alone.
  hash(info.features, info.default_subgroup_size, info.subgroup_sizes, info.binding_alignment,
       info.max_push_constant_size, info.max_shared_memory_size, info.max_workgroup_invocations,
       info.max_workgroup_size, info.max_group_count);
  hash(definition.language(), digest_of(definition.source()), definition.entry_point(),
       definition.metadata(), configuration.defines());
  // Modules hold the source's name, for messages.
  const bool on_disk = !definition.path().empty() && !definition.include_function();
  hash(definition.path(), on_disk ? anchored(definition.path()) : definition.name());
  for (const std::string& folder : configuration.include_paths()) hash(folder, anchored(folder));
  return {hash.digest(), lasting, definition.name(), info.id};
}

CacheKey code_key(CacheKey module, Digest translation, const heddle_compile_request& request) {
  KeyHasher hash;
  hash(module.digest, translation, request.flags, request.block[0], request.block[1],
       request.block[2], request.subgroup_size, request.optimisation, request.constant_count);
  for (const heddle_constant_value& value : std::span(request.constants, request.constant_count)) {
    hash(value.id, value.bits);
  }
  for (const heddle_pair& option : std::span(request.options.data, request.options.count)) {
    hash(from_abi(option.key), from_abi(option.value));
  }
  module.digest = hash.digest();
  return module;
}

CacheKey kernel_key(CacheKey code, const KernelDefinition& definition,
                    const KernelConfiguration& configuration) {
  const Parameters* declared = definition.declared_parameters();
  KeyHasher hash;
  hash(code.digest, code.device, definition.name(),
       declared != nullptr ? encode_parameters(*declared) : std::string(), configuration.name(),
       configuration.grid(), configuration.bounds(), configuration.check(),
       configuration.constants().size());
  // The kernel that is kept holds the function, so no other can have that address meanwhile.
  const NativeFunction& native = definition.native_function();
  hash(native ? reinterpret_cast<std::uintptr_t>(&native) : 0);
  for (const ConstantSetting& setting : configuration.constants()) {
    hash(setting.key.index(), setting.value.type(), setting.value.bits());
    std::visit([&](const auto& name) { hash(name); }, setting.key);
  }
  for (const auto& [name, value] : configuration.options()) hash(value.index());
  code.digest = hash.digest();
  return code;
}

}  // namespace heddle::detail
