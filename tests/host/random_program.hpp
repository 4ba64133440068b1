#pragma once

#include "host/fixture.hpp"

namespace heddle::test {

/// `mix_source` and `set_source`, compiled for one device.
struct KernelPair {
  Kernel mix;
  Kernel set;
};

/// Makes seeded random calls on buffers of its own, and the same one by one on plain vectors, and
/// checks that every read agrees. With `faults` it also cancels some calls, and a read may fail
/// with `cancelled` or `kernel_failed`. Gives the number of reads that succeeded.
int check_random_program(const Runtime& runtime, const std::vector<KernelPair>& devices,
                         std::uint32_t seed, int steps, std::size_t longest_buffer,
                         bool faults = false);

}  // namespace heddle::test
