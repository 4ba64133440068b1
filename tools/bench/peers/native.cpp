// OpenMP loops and ISPC. Each is a module of its own for each instruction set, so that code which
// this processor lacks is never linked with the rest.
#include "bench/peers/native.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include "bench/peers/host_data.hpp"
#include "bench/peers/peers.hpp"

namespace heddle::bench {
namespace {

class NativeTrial final : public Trial {
 public:
  NativeTrial(NativeKernel kernel, const Workload& workload)
      : kernel_(kernel), launches_(workload.launches) {
    std::vector<void*> addresses;
    for (const Data& data : workload.buffers) {
      addresses.push_back(buffers_.emplace_back(data).bytes().data());
    }
    arguments_ = {std::move(addresses), workload};
  }

  void run() override {
    for (std::uint32_t i = 0; i < launches_; ++i) kernel_(arguments_.get());
  }
  std::vector<std::byte> output() override { return copy_of(buffers_.back().bytes()); }

 private:
  NativeKernel kernel_;
  std::uint32_t launches_;
  std::vector<HostData> buffers_;
  ArgumentPointers arguments_;
};

}  // namespace

Contender native_peer(const std::string& kind, const std::string& isa) {
  // As for the CPU backend, the ceiling of another architecture is no limit.
#if defined(__x86_64__)
  const bool is_limited = !isa.empty() && isa != "avx512" && isa != "neon";
#else
  const bool is_limited = isa == "scalar";
#endif
  const std::string level = is_limited ? isa : "native";
  const std::string path = fmt::format("{}/{}-{}.so", HEDDLE_PEER_FOLDER, kind, level);
  void* module = dlopen(path.c_str(), RTLD_NOW);
  if (module == nullptr)
    absent(fmt::format("the benchmark was built without {} for {}", kind, level));
  return {.description = fmt::format(
              "{}, {}", static_cast<const char*>(dlsym(module, "peer_compiler")), level),
          .prepare = [module](const Workload& workload) -> std::unique_ptr<Trial> {
            void* kernel = dlsym(module, ("peer_" + workload.kernel).c_str());
            if (kernel == nullptr) return nullptr;
            return std::make_unique<NativeTrial>(reinterpret_cast<NativeKernel>(kernel), workload);
          }};
}

}  // namespace heddle::bench
