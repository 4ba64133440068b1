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

/// The default is first.
std::vector<Suite> suites();

}  // namespace heddle::bench
