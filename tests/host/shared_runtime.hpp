#pragma once

#include "host/fixture.hpp"

namespace heddle::test {

/// Has 16 threads do all that a runtime offers, on these devices, on buffers of their own and on
/// one that they share, and checks the results. `compile` gives the kernel for `mix_source` or
/// `set_source`.
void check_shared_runtime(
    const Runtime& runtime, const std::vector<std::string>& devices,
    const std::function<Kernel(const std::string& device, const std::string& source)>& compile);

}  // namespace heddle::test
