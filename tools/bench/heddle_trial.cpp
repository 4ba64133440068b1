#include "bench/heddle_trial.hpp"

#include <fmt/core.h>

namespace heddle::bench {
namespace {

class HeddleTrial final : public Trial {
 public:
  HeddleTrial(const Runtime& runtime, const Kernel& kernel, const Workload& workload)
      : grid_(groups(workload.groups)) {
    std::vector<Argument> arguments;
    for (const Data& data : workload.buffers) {
      output_ = runtime.buffer(data.bytes());
      arguments.emplace_back(data.name, output_);
    }
    for (const auto& [name, value] : workload.scalars) arguments.emplace_back(name, value);
    kernel_ = kernel.bind(arguments);
  }

  void run() override { kernel_.launch(grid_).wait(); }
  std::vector<std::byte> output() override { return output_.read(); }

 private:
  Grid grid_;
  Kernel kernel_;
  Buffer<std::byte> output_;
};

}  // namespace

KernelDefinition kernel_definition(std::string_view kernel) {
  return KernelDefinition::from_file(fmt::format("{}/{}.comp", HEDDLE_KERNEL_FOLDER, kernel));
}

std::unique_ptr<Trial> heddle_trial(const Runtime& runtime, const Kernel& kernel,
                                    const Workload& workload) {
  return std::make_unique<HeddleTrial>(runtime, kernel, workload);
}

}  // namespace heddle::bench
