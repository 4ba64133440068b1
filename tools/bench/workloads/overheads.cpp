#include <fmt/core.h>

#include "bench/workloads/catalogue.hpp"

namespace heddle::bench {
namespace {

Workload moving(std::string name, std::uint32_t n) {
  Workload work{.kernel = std::move(name),
                .size = fmt::format("{} KiB", n / 256),
                .buffers = {{"words", random_words(n, 1)}}};
  for (const std::uint32_t word : std::get<Words>(work.buffers[0].values)) {
    work.expected.push_back(exactly(word));
  }
  return work;
}

}  // namespace

Workload increments(std::uint32_t launches) {
  constexpr std::size_t invocations = 64;
  return {.kernel = "increment",
          .size = fmt::format("x {}", launches),
          .launches = launches,
          .buffers = {{"counts", Words(invocations)}},
          .expected = std::vector(invocations, exactly(launches))};
}

Workload upload(std::uint32_t n) { return moving("upload", n); }
Workload read_back(std::uint32_t n) { return moving("read_back", n); }

}  // namespace heddle::bench
