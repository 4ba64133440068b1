#pragma once

#include <heddle/cache.hpp>

#include "host/fixture.hpp"

namespace heddle::test {

namespace fs = std::filesystem;

/// The mock's devices with an identity, and a cache directory of the test's own.
class CacheTest : public HostTest {
 protected:
  CacheTest();

  /// Compiles on `cpu`.
  Kernel build(const KernelDefinition& definition, const KernelConfiguration& configuration = {});

  /// The same with a new runtime, as another process would.
  Kernel build_afresh(const KernelDefinition& definition,
                      const KernelConfiguration& configuration = {});

  /// A kernel that the mock translates at no cost. Those of one length have entries of one size.
  [[nodiscard]] static KernelDefinition opaque(const std::string& name);

  /// Of the entries, the most recently used first.
  [[nodiscard]] std::vector<std::string> entry_paths();
  [[nodiscard]] std::string user_folder() { return runtime().cache().directory().value(); }

  Folder folder;
  const KernelDefinition sample{"sample", set_source};
  std::atomic<int> translations = 0;
  std::atomic<int> compilations = 0;
  std::atomic<int> loads = 0;
  /// Called after counting. It may throw.
  std::function<void(std::string_view call)> on_call = [](std::string_view) {};
  std::vector<std::string> warnings;
};

[[nodiscard]] std::string bytes_of(const std::string& path);

/// Keeps the file's owner and permissions.
void overwrite(const std::string& path, const std::string& bytes);

}  // namespace heddle::test
