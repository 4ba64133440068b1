// The kernels on Vulkan, with the least work that the API allows around them.
#include <cstring>

#include "bench/peers/peers.hpp"
#include "bench/peers/shader.hpp"
#include "bench/peers/vulkan_device.hpp"

namespace heddle::bench {
namespace {

constexpr VkPipelineStageFlags compute_stage = VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT;
constexpr VkShaderStageFlagBits compute_shader = VK_SHADER_STAGE_COMPUTE_BIT;

void add_barrier(VkCommandBuffer commands, VkPipelineStageFlags from, VkAccessFlags written,
                 VkPipelineStageFlags to, VkAccessFlags used) {
  const VkMemoryBarrier barrier{
      .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER, .srcAccessMask = written, .dstAccessMask = used};
  vkCmdPipelineBarrier(commands, from, to, 0, 1, &barrier, 0, nullptr, 0, nullptr);
}

class VulkanTrial final : public Trial {
 public:
  VulkanTrial(std::shared_ptr<const VulkanDevice> device, const Workload& workload,
              Recording recording)
      : device_(std::move(device)),
        recording_(recording),
        spirv_(compile_shader(workload.kernel).spirv),
        scalars_(workload.scalar_words()),
        groups_(workload.groups),
        launches_(workload.launches) {
    for (const Data& data : workload.buffers) {
      const VulkanBuffer staging = device_->make_buffer(data.bytes().size(), true);
      std::memcpy(staging.mapping, data.bytes().data(), staging.size);
      copy(staging, buffers_.emplace_back(device_->make_buffer(staging.size, false)));
    }
    make_layouts();
    make_descriptors();
    make_pipeline();
    record();
  }

  void run() override {
    if (recording_ == Recording::with_a_new_pipeline) make_pipeline();
    if (recording_ != Recording::once) record();
    device_->submit_and_wait(commands_.get());
  }

  std::vector<std::byte> output() override {
    const VulkanBuffer staging = device_->make_buffer(buffers_.back().size, true);
    copy(buffers_.back(), staging);
    return copy_of({static_cast<const std::byte*>(staging.mapping), staging.size});
  }

 private:
  [[nodiscard]] std::uint32_t binding_count() const {
    return static_cast<std::uint32_t>(buffers_.size());
  }
  [[nodiscard]] std::uint32_t scalars_size() const {
    return static_cast<std::uint32_t>(std::span(scalars_).size_bytes());
  }

  void copy(const VulkanBuffer& source, const VulkanBuffer& target) const {
    VulkanObject<VkCommandBuffer> commands;
    device_->begin(commands);
    const VkBufferCopy region{.size = source.size};
    add_barrier(commands.get(), compute_stage, VK_ACCESS_SHADER_WRITE_BIT,
                VK_PIPELINE_STAGE_TRANSFER_BIT, VK_ACCESS_TRANSFER_READ_BIT);
    vkCmdCopyBuffer(commands.get(), source.buffer.get(), target.buffer.get(), 1, &region);
    add_barrier(commands.get(), VK_PIPELINE_STAGE_TRANSFER_BIT, VK_ACCESS_TRANSFER_WRITE_BIT,
                compute_stage | VK_PIPELINE_STAGE_HOST_BIT,
                VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT);
    check_vulkan(vkEndCommandBuffer(commands.get()));
    device_->submit_and_wait(commands.get());
  }

  void make_layouts() {
    std::vector<VkDescriptorSetLayoutBinding> bindings;
    for (std::uint32_t number = 0; number < binding_count(); ++number) {
      bindings.push_back({number, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, compute_shader});
    }
    set_layout_ = device_->make(vkCreateDescriptorSetLayout, vkDestroyDescriptorSetLayout,
                                {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                 .bindingCount = binding_count(),
                                 .pBindings = bindings.data()});
    VkDescriptorSetLayout set_layout = set_layout_.get();
    const VkPushConstantRange range{compute_shader, 0, scalars_size()};
    layout_ = device_->make(vkCreatePipelineLayout, vkDestroyPipelineLayout,
                            {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                             .setLayoutCount = 1,
                             .pSetLayouts = &set_layout,
                             .pushConstantRangeCount = scalars_.empty() ? 0U : 1U,
                             .pPushConstantRanges = &range});
  }

  void make_descriptors() {
    const VkDescriptorPoolSize size{VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, binding_count()};
    pool_ = device_->make(vkCreateDescriptorPool, vkDestroyDescriptorPool,
                          {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                           .maxSets = 1,
                           .poolSizeCount = 1,
                           .pPoolSizes = &size});
    VkDescriptorSetLayout set_layout = set_layout_.get();
    const VkDescriptorSetAllocateInfo info{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                           .descriptorPool = pool_.get(),
                                           .descriptorSetCount = 1,
                                           .pSetLayouts = &set_layout};
    check_vulkan(vkAllocateDescriptorSets(device_->handle(), &info, &set_));
    for (std::uint32_t number = 0; number < binding_count(); ++number) {
      const VkDescriptorBufferInfo range{buffers_[number].buffer.get(), 0, VK_WHOLE_SIZE};
      const VkWriteDescriptorSet write{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                       .dstSet = set_,
                                       .dstBinding = number,
                                       .descriptorCount = 1,
                                       .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                                       .pBufferInfo = &range};
      vkUpdateDescriptorSets(device_->handle(), 1, &write, 0, nullptr);
    }
  }

  void make_pipeline() {
    const auto module = device_->make(vkCreateShaderModule, vkDestroyShaderModule,
                                      {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                       .codeSize = std::span(spirv_).size_bytes(),
                                       .pCode = spirv_.data()});
    const VkComputePipelineCreateInfo info{
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                  .stage = compute_shader,
                  .module = module.get(),
                  .pName = "main"},
        .layout = layout_.get()};
    VkPipeline pipeline = VK_NULL_HANDLE;
    check_vulkan(
        vkCreateComputePipelines(device_->handle(), VK_NULL_HANDLE, 1, &info, nullptr, &pipeline));
    // Old ones are kept, since Heddle's side is not charged for destroying its kernels either.
    pipelines_.push_back(device_->own(pipeline, vkDestroyPipeline));
  }

  void record() {
    device_->begin(commands_);
    VkCommandBuffer commands = commands_.get();
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipelines_.back().get());
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout_.get(), 0, 1, &set_, 0,
                            nullptr);
    if (!scalars_.empty()) {
      vkCmdPushConstants(commands, layout_.get(), compute_shader, 0, scalars_size(),
                         scalars_.data());
    }
    for (std::uint32_t i = 0; i < launches_; ++i) {
      if (i > 0) {
        add_barrier(commands, compute_stage, VK_ACCESS_SHADER_WRITE_BIT, compute_stage,
                    VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT);
      }
      vkCmdDispatch(commands, groups_.x, groups_.y, groups_.z);
    }
    check_vulkan(vkEndCommandBuffer(commands));
  }

  std::shared_ptr<const VulkanDevice> device_;
  Recording recording_;
  std::vector<std::uint32_t> spirv_;
  Words scalars_;
  Dim3 groups_;
  std::uint32_t launches_;
  std::vector<VulkanBuffer> buffers_;
  VulkanObject<VkDescriptorSetLayout> set_layout_;
  VulkanObject<VkPipelineLayout> layout_;
  VulkanObject<VkDescriptorPool> pool_;
  VkDescriptorSet set_ = VK_NULL_HANDLE;
  std::vector<VulkanObject<VkPipeline>> pipelines_;
  VulkanObject<VkCommandBuffer> commands_;
};

}  // namespace

Contender bare_vulkan(const std::string& device, Recording recording) {
  auto opened = std::make_shared<const VulkanDevice>(device);
  return {.description = opened->description(), .prepare = [=](const Workload& workload) {
            return std::make_unique<VulkanTrial>(opened, workload, recording);
          }};
}

}  // namespace heddle::bench
