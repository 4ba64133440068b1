// Takes the unused parts out of each checked load of a vector or struct. `Body other = bodies[j];`
// does not race with a write to a member that it then ignores.
//
// The reader leaves such a probe with a range for each scalar, and passes each loaded scalar
// through a mark. The marks that have outlived dead code are the parts that are used.
#include <algorithm>
#include <bit>

#include "compiler/ir/rewriter.hpp"
#include "compiler/passes/passes.hpp"

namespace heddle::cpu::passes {
namespace {

using namespace ir;

std::vector<ByteRange> joined(std::vector<ByteRange> ranges) {
  std::ranges::sort(ranges, {}, &ByteRange::offset);
  std::vector<ByteRange> runs;
  for (const ByteRange range : ranges) {
    if (runs.empty() || runs.back().offset + runs.back().size != range.offset) {
      runs.push_back({range.offset, 0});
    }
    runs.back().size += range.size;
  }
  return runs;
}

class MarkCollector : public Rewriter {
 public:
  explicit MarkCollector(Function& marked) : Rewriter(marked), used(marked.probes.probes.size()) {}

  /// For each probe, a bit for each range.
  std::vector<std::uint64_t> used;

 private:
  void rewrite(const Node& old) override {
    if (old.op != Op::mark) return copy(old);
    for (const std::uint64_t probe : old.layout) used[probe] |= std::uint64_t{1} << old.immediate;
    bind(&old, mapped(old.operands[0]));
  }
};

}  // namespace

void narrow_probes(Function& function) {
  MarkCollector marks(function);
  marks.run();
  ProbeTable& table = function.probes;
  for (std::size_t index = 0; index < table.probes.size(); ++index) {
    Probe& probe = table.probes[index];
    if (!is_access(probe.kind)) continue;
    std::vector<ByteRange> kept;
    for (std::size_t i = 0; i < probe.ranges.size(); ++i) {
      if (!probe.is_marked || (marks.used[index] >> i & 1) != 0) kept.push_back(probe.ranges[i]);
    }
    probe.ranges = joined(std::move(kept));
    std::uint64_t alignments = table.memories[probe.memory].grain;
    for (const ByteRange range : probe.ranges) alignments |= range.offset | range.size;
    table.memories[probe.memory].grain = 1U << std::countr_zero(alignments);
  }
}

}  // namespace heddle::cpu::passes
