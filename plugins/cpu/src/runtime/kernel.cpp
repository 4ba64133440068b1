#include "runtime/kernel.hpp"

#include <heddle/sdk/archive.hpp>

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
      .write(image.bundle)
      .write(std::uint8_t{image.keeps_denormals})
      .write(image.probes)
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
                    .bundle = reader.read<std::uint32_t>(),
                    .keeps_denormals = reader.read<std::uint8_t>() != 0,
                    .probes = reader.read<sdk::Bytes>(),
                    .info = {.workgroup_size = reader.read<sdk::Dim3>(),
                             .subgroup_size = reader.read<std::uint32_t>(),
                             .shared_memory_size = reader.read<std::uint32_t>(),
                             .plan = reader.read<sdk::Pairs>()}};
  if (!reader.at_end() || name(image.isa).empty() || image.bundle == 0) refuse();
  return image;
}

Kernel::Kernel(const KernelImage& image)
    : Program(image.info, image.slot_count),
      object_(image.object, image.isa),
      needs_{image.group_cost, image.scratch_size, image.bundle, image.keeps_denormals} {}

void Kernel::run(const Execution& execution) const {
  // By value, so that other threads find all that they need in the job.
  GridJob job(execution, needs_,
              [entry = object_.entry(), arguments = execution.arguments](auto... groups) {
                entry(&arguments, groups...);
              });
  execution.pool.run(job, execution.scratch);
}

}  // namespace heddle::cpu
