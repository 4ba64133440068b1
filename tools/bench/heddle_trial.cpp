#include "bench/heddle_trial.hpp"

#include <heddle/graph.hpp>

namespace heddle::bench {
namespace {

class HeddleTrial final : public Trial {
 public:
  HeddleTrial(const Runtime& runtime, const Kernel& kernel, const Workload& workload, Pacing pacing)
      : grid_(groups(workload.groups)), launches_(workload.launches), pacing_(pacing) {
    const WorkloadArguments arguments(runtime, workload);
    kernel_ = kernel.bind(arguments.all);
    output_ = arguments.output;
    if (pacing == Pacing::graph) graph_ = runtime.record([&] { launch_all(); });
  }

  void run() override { (pacing_ == Pacing::graph ? graph_.launch() : launch_all()).wait(); }
  std::vector<std::byte> output() override { return output_.read(); }

 private:
  Event launch_all() const {
    for (std::uint32_t i = 1; i < launches_; ++i) {
      const Event done = kernel_.launch(grid_);
      if (pacing_ == Pacing::each_waited_for) done.wait();
    }
    return kernel_.launch(grid_);
  }

  Grid grid_;
  std::uint32_t launches_;
  Pacing pacing_;
  Kernel kernel_;
  Graph graph_;
  Buffer<std::byte> output_;
};

}  // namespace

KernelDefinition kernel_definition(std::string_view kernel) {
  return KernelDefinition::from_file(kernel_path(kernel));
}

WorkloadArguments::WorkloadArguments(const Runtime& runtime, const Workload& workload) {
  for (const Data& data : workload.buffers) {
    output = runtime.buffer(data.bytes());
    all.emplace_back(data.name, output);
  }
  for (const auto& [name, value] : workload.scalars) all.emplace_back(name, value);
}

std::unique_ptr<Trial> heddle_trial(const Runtime& runtime, const Kernel& kernel,
                                    const Workload& workload, Pacing pacing) {
  return std::make_unique<HeddleTrial>(runtime, kernel, workload, pacing);
}

}  // namespace heddle::bench
