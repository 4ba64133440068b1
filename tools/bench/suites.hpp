#pragma once

#include "bench/contenders.hpp"
#include "bench/workloads/catalogue.hpp"

namespace heddle::bench {

/// Some work, and who competes at it. Every ratio is to the first contender.
struct Suite {
  std::string_view name;
  std::vector<CatalogueEntry> entries;
  std::vector<ContenderEntry> contenders;
};

/// The threads that the CPU backend takes, which heeds quotas as the peers do not.
unsigned usable_cores();

/// The default is first.
std::vector<Suite> suites(unsigned cores);

}  // namespace heddle::bench
