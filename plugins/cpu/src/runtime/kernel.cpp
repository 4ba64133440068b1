#include "runtime/kernel.hpp"

#include <heddle/sdk/archive.hpp>

#include "runtime/grid_job.hpp"

namespace heddle::cpu {
namespace {

/// Tells device code from other bytes. The device's identity keeps out that of other builds.
constexpr std::array<char, 8> signature = {'h', 'e', 'd', 'd', 'l', 'e', 'C', 'P'};

[[noreturn]] void refuse() {
  throw sdk::Error(HEDDLE_STATUS_INVALID_ARGUMENT, "the code was not compiled by the cpu backend");
}

}  // namespace

sdk::Bytes pack(const KernelImage& image) {
  return sdk::ArchiveWriter()
      .write(signature)
      .write(image.isa)
      .write(image.object)
      .write(image.slot_count)
      .write(image.scratch_size)
      .write(image.group_cost)
      .write(image.info.workgroup_size)
      .write(image.info.subgroup_size)
      .write(image.info.shared_memory_size)
      .write(image.info.plan)
      .take();
}

KernelImage unpack(std::span<const std::byte> code) {
  sdk::ArchiveReader reader(code);
  if (reader.read<std::array<char, 8>>() != signature) refuse();
  KernelImage image{.isa = reader.read<Isa>(),
                    .object = reader.read<sdk::Bytes>(),
                    .slot_count = reader.read<std::uint64_t>(),
                    .scratch_size = reader.read<std::uint64_t>(),
                    .group_cost = reader.read<std::uint64_t>(),
                    .info = {.workgroup_size = reader.read<sdk::Dim3>(),
                             .subgroup_size = reader.read<std::uint32_t>(),
                             .shared_memory_size = reader.read<std::uint32_t>(),
                             .plan = reader.read<sdk::Pairs>()}};
  if (!reader.at_end() || name(image.isa).empty()) refuse();
  return image;
}

Kernel::Kernel(const KernelImage& image)
    : Program(image.info, image.slot_count),
      object_(image.object, image.isa),
      scratch_size_(image.scratch_size),
      group_cost_(image.group_cost) {}

void Kernel::run(const Execution& execution) const {
  // By value, so that other threads find all that they need in the job.
  GridJob job(execution, group_cost_, scratch_size_,
              [entry = object_.entry(), arguments = execution.arguments](auto... groups) {
                entry(&arguments, groups...);
              });
  execution.pool.run(job, execution.scratch);
}

}  // namespace heddle::cpu
