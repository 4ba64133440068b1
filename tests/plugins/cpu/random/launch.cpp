#include "launch.hpp"

#include <algorithm>
#include <cstring>

#include <shaderc/shaderc.hpp>
#include <spirv-tools/libspirv.hpp>

#include "print.hpp"

namespace heddle::random {
namespace {

constexpr std::byte guard{0xA5};
constexpr std::uint64_t guard_size = 512;

/// Gives nothing for the rare program that glslang or the optimiser turns into invalid SPIR-V.
std::optional<std::string> optimise(const std::string& source) {
  // glslang drops its tables with its last compiler, so one is kept.
  static const shaderc::Compiler compiler;
  shaderc::CompileOptions options;
  options.SetTargetEnvironment(shaderc_target_env_vulkan, shaderc_env_version_vulkan_1_2);
  options.SetOptimizationLevel(shaderc_optimization_level_performance);
  const auto result = compiler.CompileGlslToSpv(source, shaderc_compute_shader, "random", options);
  if (result.GetErrorMessage().find("failed to optimize") != std::string::npos) return std::nullopt;
  if (result.GetCompilationStatus() != shaderc_compilation_status_success) {
    throw InvalidSource(result.GetErrorMessage());
  }
  if (!spvtools::SpirvTools(SPV_ENV_VULKAN_1_2).Validate({result.begin(), result.end()}))
    return std::nullopt;
  return std::string(reinterpret_cast<const char*>(result.begin()),
                     reinterpret_cast<const char*>(result.end()));
}

sdk::Translation translate(sdk::Device& device, const Program& program, bool optimised) {
  const std::string glsl = to_glsl(program);
  const std::optional<std::string> spirv = optimised ? optimise(glsl) : std::nullopt;
  try {
    return device.translate({.language = spirv ? "spirv" : "glsl",
                             .source_name = "random",
                             .source = spirv ? *spirv : glsl});
  } catch (const std::exception& error) {
    throw InvalidSource(error.what());
  }
}

/// An array between guard bytes, in a device's buffer and in one that the host can see.
class Staged {
 public:
  Staged(sdk::Device& device, const Array& array, std::uint64_t offset)
      : type_(array.type),
        element_(bits(type_) / 8),
        offset_(offset),
        size_(array.contents.size() * element_),
        total_(offset + size_ + guard_size),
        host_(device.create_buffer(total_, HEDDLE_MEMORY_READBACK)),
        device_(device.create_buffer(total_, HEDDLE_MEMORY_DEVICE)),
        bytes_(static_cast<std::byte*>(host_->host_pointer())) {
    std::fill_n(bytes_, total_, guard);
    for (std::size_t i = 0; i < array.contents.size(); ++i) {
      std::memcpy(bytes_ + offset_ + i * element_, &array.contents[i], element_);
    }
  }

  [[nodiscard]] sdk::Slot slot() const { return {device_.get(), offset_, size_}; }
  [[nodiscard]] sdk::Copy upload() const { return {host_.get(), 0, device_.get(), 0, total_}; }
  [[nodiscard]] sdk::Copy download() const { return {device_.get(), 0, host_.get(), 0, total_}; }

  [[nodiscard]] std::vector<Value> contents() const {
    const auto intact = [](const std::byte* first, std::uint64_t count) {
      return std::all_of(first, first + count, [](std::byte byte) { return byte == guard; });
    };
    if (!intact(bytes_, offset_) || !intact(bytes_ + offset_ + size_, guard_size)) {
      throw std::runtime_error("the kernel wrote outside a binding");
    }
    std::vector<Value> values(size_ / element_);
    for (std::size_t i = 0; i < values.size(); ++i) {
      std::memcpy(&values[i], bytes_ + offset_ + i * element_, element_);
      values[i] = wrap(type_, values[i]);
    }
    return values;
  }

 private:
  Type type_;
  std::size_t element_;
  std::uint64_t offset_;
  std::uint64_t size_;
  std::uint64_t total_;
  std::unique_ptr<sdk::Buffer> host_;
  std::unique_ptr<sdk::Buffer> device_;
  std::byte* bytes_;
};

void run(sdk::Device& device, const std::vector<sdk::Command>& commands) {
  std::optional<std::string> failure;
  const auto complete = [](void* context, const heddle_status* statuses, std::uint64_t count,
                           heddle_string reason) {
    if (statuses[count - 1] == HEDDLE_STATUS_OK) return;
    static_cast<std::optional<std::string>*>(context)->emplace(reason.data, reason.size);
  };
  const auto queue = device.create_queue();
  queue->wait(queue->submit(commands, sdk::Completion({&failure, complete})), std::nullopt);
  if (failure) throw std::runtime_error("the launch failed: " + *failure);
}

}  // namespace

Buffers launch(sdk::Device& device, const Program& program, const Configuration& configuration) {
  const sdk::Translation translation = translate(device, program, configuration.optimised_spirv);
  const auto kernel = device.load(device.compile({.module = translation.module,
                                                  .subgroup_size = program.subgroup_size,
                                                  .optimisation = configuration.optimisation,
                                                  .options = configuration.options}));
  // The buffers come first among the arrays.
  std::vector<Staged> staged;
  std::vector<sdk::Command> commands;
  for (const Array& array : program.arrays) {
    if (!array.is_buffer()) break;
    commands.emplace_back(
        staged.emplace_back(device, array, configuration.binding_offset).upload());
  }
  std::vector<sdk::Slot> slots;
  std::span<const std::byte> scalars;
  for (const sdk::Binding& binding : translation.description.value().bindings) {
    if (binding.kind == HEDDLE_BINDING_PUSH_CONSTANTS) {
      scalars = std::as_bytes(std::span(program.push_constants)).first(binding.views.at(0).size);
    } else {
      slots.push_back(staged.at(binding.number).slot());
    }
  }
  commands.emplace_back(sdk::Dispatch{.kernel = kernel.get(),
                                      .slots = slots,
                                      .scalars = scalars,
                                      .group_count = program.groups,
                                      .grid = program.groups});
  for (const Staged& buffer : staged) commands.emplace_back(buffer.download());
  run(device, commands);

  Buffers buffers(program.arrays.size());
  for (std::size_t i = 0; i < staged.size(); ++i) buffers[i] = staged[i].contents();
  return buffers;
}

void warm_up_glslang() { (void)optimise("#version 450\nvoid main() {}"); }

}  // namespace heddle::random
