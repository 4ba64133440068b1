#pragma once

#include <heddle/sdk/device.hpp>

#include "compiler/variant.hpp"
#include "driver/context.hpp"

namespace heddle::vulkan {

[[nodiscard]] constexpr VkDescriptorType descriptor_type(bool uniform) {
  return uniform ? VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER : VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
}

struct Pipeline {
  /// Its last binding is a `LaunchBlock`.
  bool reads_launch_block = false;
  bool pushes_descriptors = false;
  Owned<VkDescriptorSetLayout> set_layout;
  Owned<VkPipelineLayout> layout;
  Owned<VkPipeline> handle;
};

class Kernel final : public sdk::Kernel {
 public:
  Kernel(const Context& context, Program program);
  ~Kernel() override { ++context_.destructions; }

  [[nodiscard]] static Kernel& from(sdk::Kernel* kernel) noexcept {
    return *static_cast<Kernel*>(kernel);
  }

  [[nodiscard]] sdk::KernelInfo info() const override;
  [[nodiscard]] const Program& program() const noexcept { return program_; }

  /// Checks the dispatch and gives the pipeline that runs it, which the first such dispatch may
  /// have to wait for. It is safe to call from any thread.
  [[nodiscard]] const Pipeline& pipeline_for(const sdk::Dispatch& dispatch);

 private:
  [[nodiscard]] Pipeline create_pipeline(Variant variant) const;

  const Context& context_;
  Program program_;
  Pipeline plain_;
  std::mutex variants_mutex_;
  std::map<Variant, Pipeline> variants_;
};

}  // namespace heddle::vulkan
