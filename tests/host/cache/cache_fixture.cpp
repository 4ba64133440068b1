#include "host/cache/cache_fixture.hpp"

#include <fstream>

namespace heddle::test {

CacheTest::CacheTest() {
  for (sdk::DeviceInfo& device : probe.devices) device.identity = device.name;
  probe.before = [this](std::string_view call) {
    if (call == "translate") ++translations;
    if (call == "compile") ++compilations;
    if (call == "load") ++loads;
    on_call(call);
  };
  options.set_cache_directory(folder / "cache");
  options.set_log_sink([this](LogLevel level, std::string_view message) {
    if (level >= LogLevel::warning) warnings.emplace_back(message);
  });
}

Kernel CacheTest::build(const KernelDefinition& definition,
                        const KernelConfiguration& configuration) {
  return runtime().device(cpu).compile(definition, configuration);
}

Kernel CacheTest::build_afresh(const KernelDefinition& definition,
                               const KernelConfiguration& configuration) {
  drop_runtime();
  return build(definition, configuration);
}

KernelDefinition CacheTest::opaque(const std::string& name) {
  return KernelDefinition(name, "", "opaque").declare_parameters({});
}

std::vector<std::string> CacheTest::entry_paths() {
  std::vector<std::string> paths;
  for (const CacheEntry& entry : runtime().cache().entries()) paths.push_back(entry.path());
  return paths;
}

std::string bytes_of(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

void overwrite(const std::string& path, const std::string& bytes) {
  std::ofstream(path, std::ios::binary) << bytes;
}

}  // namespace heddle::test
