#include <algorithm>

#include "rules/rules.hpp"

namespace heddle::conformance {

void require_sums(Probe& probe, const Kernel& add) {
  const Buffer source = probe.upload(count_from(10, 8)), target = probe.upload(Words(8, 1));
  probe.run(add, {source.whole(), target.whole()}, {7, 100}, {2, 1, 1});
  probe.require_equal("the sums", probe.download(target), {110, 111, 112, 113, 114, 115, 116, 1});
}

Words run_on(Probe& probe, const Kernel& kernel, const Words& data) {
  const Buffer buffer = probe.upload(data);
  probe.run(kernel, {buffer.whole()});
  return probe.download(buffer);
}

Compilation build_with_words(Probe& probe, std::string_view kernel, std::uint32_t words) {
  const Source source = probe.source(kernel);
  const std::string value = spell(words);
  const heddle_pair define{to_abi("WORDS"), to_abi(value)};
  heddle_translate_request request = source.request();
  request.defines = {&define, 1};
  return probe.build(request);
}

Batch& filling(Probe& probe, const Buffer& target, std::uint32_t pattern) {
  Batch& batch = probe.batch();
  batch.fill(target, 0, target.size, pattern);
  return batch;
}

Batch& slow_batch(Probe& probe, std::uint32_t commands) {
  if (!probe.has_kernel("spin")) {
    const Buffer large = probe.buffer(std::min(probe.info().max_buffer_size / 4, 1UL << 21) * 4);
    Batch& batch = probe.batch();
    for (std::uint32_t i = 0; i < commands; ++i) batch.fill(large, 0, large.size, 0x01020304 + i);
    return batch;
  }
  // lavapipe ends a loop after 65,535 rounds.
  constexpr std::uint32_t groups = 32, rounds = 50'000;
  const Kernel spin = probe.kernel("spin");
  const Buffer data = probe.upload(Words(groups, 1));
  Batch& batch = probe.batch();
  for (std::uint32_t i = 0; i < commands; ++i) {
    batch.dispatch(spin, {data.whole()}, {rounds}, {groups, 1, 1});
  }
  return batch;
}

Batch& start_endless_batch(Probe& probe) {
  constexpr std::uint32_t groups = 4096;
  const Kernel spin = probe.kernel("spin");
  const Buffer data = probe.upload(Words(groups, 1));
  Batch& batch = probe.batch();
  batch.dispatch(spin, {data.whole()}, {UINT32_MAX}, {groups, 1, 1});
  probe.submit(batch);
  probe.require(!probe.wait(batch, 20'000'000), "a kernel that takes hours ended at once");
  return batch;
}

bool comes_true(Probe& probe, const std::function<bool()>& condition) {
  const std::chrono::duration<double> patience(probe.plan().timeout_seconds / 2);
  for (const Clock::time_point start = Clock::now(); !condition();) {
    if (Clock::now() - start > patience) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return true;
}

Words expected_ids(Axes grid, std::uint32_t first, std::uint32_t count) {
  Words words;
  for (std::uint32_t group = first; group != first + count; ++group) {
    const Axes id = {group % grid[0], group / grid[0] % grid[1], group / grid[0] / grid[1]};
    for (std::uint32_t invocation = 0; invocation < 8; ++invocation) {
      for (std::uint32_t axis = 0; axis < 3; ++axis) {
        const std::uint32_t local = invocation >> axis & 1;
        words.insert(words.end(), {id[axis], local, id[axis] * 2 + local, grid[axis]});
      }
    }
  }
  return words;
}

std::uint32_t aligned_words(Probe& probe) {
  return std::max(probe.info().binding_alignment / 4, 1U);
}

}  // namespace heddle::conformance
