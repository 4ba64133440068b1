#include "device.hpp"

#include <algorithm>
#include <bit>
#include <limits>

#include <fmt/core.h>
#include <llvm/Config/llvm-config.h>

#include <heddle/sdk/error.hpp>

#include "checker/probed_kernel.hpp"
#include "checker/table.hpp"
#include "compiler/compile.hpp"
#include "primitives/primitives.hpp"
#include "runtime/buffer.hpp"
#include "runtime/kernel.hpp"
#include "runtime/machine.hpp"
#include "runtime/native_kernel.hpp"
#include "runtime/queue.hpp"

namespace heddle::cpu {
namespace {

static_assert(cache_line_size % scratch_alignment == 0);

/// All that a 32-bit index reaches in an array of 32-bit elements.
constexpr std::uint64_t max_binding_size = std::uint64_t{16} << 30;
// Several times those of any GPU.
constexpr std::uint32_t max_push_constant_size = 64 << 10;
constexpr std::uint32_t max_shared_memory_size = 1 << 20;

constexpr std::uint64_t features =
    HEDDLE_FEATURE_PARTIAL_DISPATCH | HEDDLE_FEATURE_STOP_RUNNING | HEDDLE_FEATURE_HOST_MEMORY |
    HEDDLE_FEATURE_INT8 | HEDDLE_FEATURE_INT16 | HEDDLE_FEATURE_INT64 | HEDDLE_FEATURE_FLOAT16 |
    HEDDLE_FEATURE_FLOAT64 | HEDDLE_FEATURE_ATOMIC_INT64 | HEDDLE_FEATURE_ATOMIC_FLOAT_ADD |
    HEDDLE_FEATURE_SUBGROUPS | HEDDLE_FEATURE_PRIMITIVES | HEDDLE_FEATURE_CHECKING;

std::uint32_t choose_subgroup_size(std::optional<std::uint32_t> required) {
  const std::uint32_t size = required.value_or(default_subgroup_size);
  if (!std::has_single_bit(size) || size < min_subgroup_size || size > max_subgroup_size) {
    throw sdk::Error(HEDDLE_STATUS_UNSUPPORTED,
                     fmt::format("a subgroup size of {} is not supported: the CPU offers the "
                                 "powers of two from {} to {}",
                                 size, min_subgroup_size, max_subgroup_size));
  }
  return size;
}

void check_size(std::string_view subject, std::uint64_t size, std::uint64_t limit) {
  if (size <= limit) return;
  throw sdk::Error(HEDDLE_STATUS_LIMIT_EXCEEDED,
                   fmt::format("the kernel has {} bytes of {}, above the CPU's limit of {}", size,
                               subject, limit));
}

void check_limits(const sdk::shader::Shader& shader) {
  const auto [x, y, z] = shader.workgroup_size;
  // Testing the sides first keeps the product from wrapping.
  if (std::max({x, y, z}) > max_workgroup_invocations || x * y * z > max_workgroup_invocations) {
    throw sdk::Error(HEDDLE_STATUS_LIMIT_EXCEEDED,
                     fmt::format("a workgroup of {} x {} x {} is above the CPU's limit of {} "
                                 "invocations",
                                 x, y, z, max_workgroup_invocations));
  }
  check_size("shared memory", shader.shared_memory_size, max_shared_memory_size);
  for (const sdk::Binding& binding : shader.description.bindings) {
    if (binding.kind != HEDDLE_BINDING_PUSH_CONSTANTS) continue;
    for (const sdk::View& view : binding.views) {
      check_size("push constants", view.size, max_push_constant_size);
    }
  }
}

std::uint64_t count_slots(const sdk::Description& description) {
  return static_cast<std::uint64_t>(std::ranges::count_if(
      description.bindings,
      [](const sdk::Binding& binding) { return binding.kind != HEDDLE_BINDING_PUSH_CONSTANTS; }));
}

}  // namespace

Device::Device(CodeSettings settings, std::uint32_t threads)
    : settings_(settings), threads_(threads), pool_(threads) {}

sdk::DeviceInfo Device::describe(CodeSettings settings) {
  constexpr std::uint32_t any = std::numeric_limits<std::uint32_t>::max();
  constexpr std::uint32_t side = max_workgroup_invocations;
  const std::string processor = processor_name();
  const std::string instructions = std::string(name(settings.isa)) + (has_lse() ? " with LSE" : "");
  const std::uint64_t memory_size = physical_memory_size();
  return {.kind = HEDDLE_DEVICE_CPU,
          .name = processor,
          .driver = fmt::format("LLVM {}, {}", LLVM_VERSION_STRING, instructions),
          .identity = fmt::format("{} {} {} {}", sdk::shader::identity(), processor, instructions,
                                  settings.check_bounds ? "checked" : "unchecked"),
          .languages = sdk::shader::languages(),
          .features = settings.check_bounds ? features | HEDDLE_FEATURE_BOUNDS_SAFETY : features,
          .memory_size = memory_size,
          // A borrowed mapping of a file can be larger than the memory.
          .max_buffer_size = std::max(memory_size, max_binding_size),
          .max_storage_binding_size = max_binding_size,
          .max_uniform_binding_size = max_binding_size,
          .binding_alignment = 1,
          .max_push_constant_size = max_push_constant_size,
          .max_shared_memory_size = max_shared_memory_size,
          .max_workgroup_invocations = max_workgroup_invocations,
          .max_workgroup_size = {side, side, side},
          .max_group_count = {any, any, any},
          .default_subgroup_size = default_subgroup_size,
          .subgroup_sizes = 2 * max_subgroup_size - min_subgroup_size};
}

std::unique_ptr<sdk::Buffer> Device::create_buffer(std::uint64_t size, heddle_memory_kind) {
  return std::make_unique<Buffer>(size);
}

std::unique_ptr<sdk::Buffer> Device::import_memory(std::span<std::byte> memory, bool) {
  return std::make_unique<Buffer>(memory);
}

sdk::Translation Device::translate(const sdk::TranslateRequest& request) {
  return sdk::shader::translate(request);
}

sdk::Bytes Device::compile(const sdk::CompileRequest& request) {
  const CodeSettings settings = apply_options(settings_, request.options);
  const std::uint32_t subgroup_size = choose_subgroup_size(request.subgroup_size);
  const sdk::shader::Shader shader = sdk::shader::specialise(request);
  check_limits(shader);
  CompiledKernel compiled =
      cpu::compile(shader, {.isa = settings.isa,
                            .has_lse = has_lse(),
                            .subgroup_size = subgroup_size,
                            .optimisation = request.optimisation,
                            .check_bounds = (request.check_bounds && settings.check_bounds) ||
                                            request.check != sdk::Check::off,
                            .options = request.options,
                            .checking = request.check});
  return pack({.isa = settings.isa,
               .object = std::move(compiled.object),
               .slot_count = count_slots(shader.description),
               .scratch_size = compiled.scratch_size,
               .group_cost = compiled.group_cost,
               .bundle = compiled.bundle,
               .keeps_denormals = compiled.keeps_denormals,
               .probes = pack(compiled.probes),
               .info = {.workgroup_size = shader.workgroup_size,
                        .subgroup_size = subgroup_size,
                        .shared_memory_size = static_cast<std::uint32_t>(shader.shared_memory_size),
                        .plan = std::move(compiled.plan)}});
}

std::unique_ptr<sdk::Kernel> Device::load(std::span<const std::byte> code) {
  KernelImage image = unpack(code);
  if (!includes(settings_.isa, image.isa)) {
    throw sdk::Error(HEDDLE_STATUS_UNSUPPORTED,
                     fmt::format("the code needs {}, and this device stops at {}", name(image.isa),
                                 name(settings_.isa)));
  }
  // The thread count is no part of the code, so that changing it keeps the cache.
  sdk::Pairs& plan = image.info.plan;
  plan.insert(std::ranges::find(plan, "note", &sdk::Pair::key),
              {"threads", std::to_string(threads_)});
  if (!image.probes.empty()) return std::make_unique<ProbedKernel>(image);
  return std::make_unique<Kernel>(image);
}

std::unique_ptr<sdk::Kernel> Device::load_native(const sdk::CompileRequest& request,
                                                 heddle_native_function function) {
  const sdk::shader::Shader shader = sdk::shader::specialise(request);
  check_limits(shader);
  return std::make_unique<NativeKernel>(
      sdk::KernelInfo{.workgroup_size = shader.workgroup_size,
                      .plan = {{"strategy", "native"}, {"threads", std::to_string(threads_)}}},
      count_slots(shader.description), function);
}

std::unique_ptr<sdk::Kernel> Device::load_primitive(const heddle_primitive_request& request) {
  return cpu::primitives::load(request, threads_);
}

std::unique_ptr<sdk::Queue> Device::create_queue() { return std::make_unique<Queue>(pool_); }

}  // namespace heddle::cpu
