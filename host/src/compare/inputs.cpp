#include "inputs.hpp"

#include <algorithm>

namespace heddle::detail {
namespace {

/// `first`, and all that it overlaps directly or through others.
std::vector<std::size_t> overlapping_set(std::span<const AnyBuffer> buffers, std::size_t first) {
  std::vector<std::size_t> set{first};
  for (std::size_t done = 0; done < set.size(); ++done) {
    for (std::size_t i = 0; i < buffers.size(); ++i) {
      if (buffers[i].overlaps(buffers[set[done]]) && std::ranges::count(set, i) == 0)
        set.push_back(i);
    }
  }
  return set;
}

}  // namespace

Inputs::Inputs(std::span<const AnyBuffer> buffers) : parts_(buffers.size()) {
  std::vector<bool> taken(buffers.size());
  for (std::size_t first = 0; first < buffers.size(); ++first) {
    if (taken[first]) continue;
    const std::vector<std::size_t> set = overlapping_set(buffers, first);
    // Slices of one buffer map into one array, so their addresses say how they lie.
    std::vector<AnyMapping> mappings;
    for (const std::size_t i : set) mappings.push_back(buffers[i].map(Access::read));
    const std::byte* start = mappings.front().bytes().data();
    for (const AnyMapping& each : mappings)
      start = std::min<const std::byte*>(start, each.bytes().data());
    const std::byte* end = start;
    for (std::size_t k = 0; k < set.size(); ++k) {
      const std::span<const std::byte> bytes = mappings[k].bytes();
      const AnyBuffer& buffer = buffers[set[k]];
      end = std::max(end, bytes.data() + bytes.size());
      parts_[set[k]] = {stretches_.size(), static_cast<std::size_t>(bytes.data() - start),
                        bytes.size(), buffer.element_type(), buffer.is_read_only()};
      taken[set[k]] = true;
    }
    stretches_.emplace_back(start, end);
  }
}

std::vector<AnyBuffer> Inputs::copies(const Runtime& runtime) const {
  std::vector<AnyBuffer> wholes, buffers;
  for (const std::vector<std::byte>& bytes : stretches_)
    wholes.push_back(runtime.buffer(bytes).any());
  for (const Part& part : parts_) {
    const AnyBuffer copy = wholes[part.stretch].slice(part.offset, part.size).as(part.element);
    buffers.push_back(part.read_only ? copy.as_read_only() : copy);
  }
  return buffers;
}

}  // namespace heddle::detail
