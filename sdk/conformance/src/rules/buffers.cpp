// buffer.h, and the copies and fills of command.h.
#include <algorithm>
#include <cstring>

#include "rules/rules.hpp"

namespace heddle::conformance {
namespace {

void check_pointers(Probe& probe) {
  probe.require(probe.buffer(20).host == nullptr, "device memory has a pointer");
  const Buffer upload = probe.buffer(16, HEDDLE_MEMORY_UPLOAD);
  const Buffer readback = probe.buffer(16, HEDDLE_MEMORY_READBACK);
  for (const std::uint32_t first : {1U, 50U}) {
    Words words = count_from(first, 4);
    std::memcpy(upload.host, words.data(), upload.size);
    Batch& batch = probe.batch();
    batch.copy(upload, 0, readback, 0, upload.size);
    probe.run(batch);
    std::memcpy(words.data(), readback.host, readback.size);
    probe.require_equal("what came back", words, count_from(first, 4));
  }
}

void check_sizes(Probe& probe) {
  for (const std::uint64_t wanted : {1U, 3U, 4097U, (3U << 20) + 1}) {
    const std::uint64_t size = std::min(wanted, probe.info().max_buffer_size);
    std::string sent = "a", received(size, '\0');
    while (sent.size() < size) sent += spell(sent.size(), sent);
    sent.resize(size);
    probe.download(probe.upload(sent.data(), size), received.data());
    probe.require(received == sent, "a buffer of ", size, " bytes lost its contents");
  }
}

/// Holds `words`, in any kind of memory.
Buffer holding(Probe& probe, const Words& words, heddle_memory_kind kind) {
  if (kind == HEDDLE_MEMORY_DEVICE) return probe.upload(words);
  const Buffer made = probe.buffer(words.size() * 4, kind);
  std::memcpy(made.host, words.data(), made.size);
  return made;
}

void check_copies(Probe& probe) {
  const Words letters = {0x04030201, 0x08070605, 0x0C0B0A09, 0x100F0E0D};
  for (const heddle_memory_kind from : memory_kinds) {
    for (const heddle_memory_kind to : memory_kinds) {
      const Buffer source = holding(probe, letters, from), target = holding(probe, Words(4), to);
      Batch& batch = probe.batch();
      batch.copy(source, 3, target, 1, 6);
      batch.copy(target, 2, target, 13, 2);
      probe.run(batch);
      probe.require_equal(spell("a copy from kind ", from, " to kind ", to), probe.download(target),
                          {0x06050400, 0x00090807, 0, 0x00060500});
    }
  }
}

void check_fills(Probe& probe) {
  constexpr std::uint32_t pattern = 0x01020304;
  for (const heddle_memory_kind kind : memory_kinds) {
    const Buffer target = holding(probe, count_from(1, 5), kind);
    Batch& batch = probe.batch();
    batch.fill(target, 4, 12, pattern);
    probe.run(batch);
    probe.require_equal(spell("a fill of kind ", kind), probe.download(target),
                        {1, pattern, pattern, pattern, 5});
  }
}

}  // namespace

Rules buffer_rules() {
  return {
      {"buffer.pointers", Scope::device,
       "Only host-visible memory has a pointer, which lasts and agrees with what batches see.",
       check_pointers},
      {"buffer.sizes", Scope::device, "A buffer can have any size from 1 byte.", check_sizes},
      {"command.copy", Scope::device,
       "A copy moves exactly its range, at any alignment and between all kinds of memory.",
       check_copies},
      {"command.fill", Scope::device,
       "A fill repeats four bytes over exactly its range, in every kind of memory.", check_fills}};
}

}  // namespace heddle::conformance
