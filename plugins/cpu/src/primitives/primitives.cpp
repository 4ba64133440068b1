#include "primitives/primitives.hpp"

#include "primitives/blocks.hpp"

namespace heddle::cpu::primitives {
namespace {

class BlockJob final : public Job {
 public:
  BlockJob(const Execution& execution, Blocks blocks, const std::function<void(Block)>& visit)
      : Job({blocks.count(), whole_chunk_cost}, execution.stop), blocks_(blocks), visit_(visit) {}

 private:
  /// More than any chunk may cost, so that each has one block.
  static constexpr std::uint64_t whole_chunk_cost = 1 << 30;

  void run(std::uint64_t begin, std::uint64_t end, std::byte*) const noexcept override {
    for (std::size_t i = begin; i < end; ++i) {
      visit_({i, i * blocks_.length, std::min((i + 1) * blocks_.length, blocks_.elements)});
    }
  }

  Blocks blocks_;
  const std::function<void(Block)>& visit_;
};

class Primitive final : public Program {
 public:
  Primitive(Body body, std::uint64_t slot_count, std::uint32_t threads)
      : Program({.workgroup_size = {1, 1, 1},
                 .plan = {{"strategy", "primitive"}, {"threads", std::to_string(threads)}}},
                slot_count),
        body_(std::move(body)) {}

  void run(const Execution& execution) const override {
    if (execution.dispatch.first_group == sdk::Dim3{}) body_(execution);
  }

 private:
  Body body_;
};

}  // namespace

void for_each_block(const Execution& execution, Blocks blocks,
                    const std::function<void(Block)>& visit) {
  BlockJob job(execution, blocks, visit);
  execution.pool.run(job, execution.scratch);
}

void require_lengths(bool condition) {
  if (condition) return;
  throw sdk::Error(HEDDLE_STATUS_INVALID_ARGUMENT, "the lengths of a primitive's buffers disagree");
}

std::unique_ptr<sdk::Kernel> load(const heddle_primitive_request& request, std::uint32_t threads) {
  switch (request.kind) {
    case HEDDLE_PRIMITIVE_REDUCE:
    case HEDDLE_PRIMITIVE_INCLUSIVE_SCAN:
    case HEDDLE_PRIMITIVE_EXCLUSIVE_SCAN:
      return std::make_unique<Primitive>(reduce_or_scan(request), 2, threads);
    case HEDDLE_PRIMITIVE_COMPACT: return std::make_unique<Primitive>(compact(request), 4, threads);
    case HEDDLE_PRIMITIVE_SORT: return std::make_unique<Primitive>(sort(request), 4, threads);
    default:
      throw sdk::Error(HEDDLE_STATUS_UNSUPPORTED,
                       "there is no primitive of kind " + std::to_string(request.kind));
  }
}

}  // namespace heddle::cpu::primitives
