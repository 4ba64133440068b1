// Asks early for memory that the processor's own prefetchers will not foresee, since it comes a few
// cache lines at a time from many places. That is so in a loop that strides through a buffer, and
// from one workgroup of several rows to the next.
#include <map>

#include "compiler/ir/rewriter.hpp"
#include "compiler/passes/passes.hpp"

namespace heddle::cpu::passes {
namespace {

using namespace ir;

constexpr unsigned max_offset_depth = 16;
constexpr std::uint64_t passes_ahead = 4;
/// Past this many, accesses mostly share their lines, as in a stencil.
constexpr unsigned max_prefetched_accesses = 16;

class Prefetcher : public Rewriter {
 public:
  using Rewriter::Rewriter;

 private:
  /// What values will be next time.
  using Forecast = std::map<const Node*, Node*>;

  void rewrite(const Node& old) override {
    const Node* outer = loop_;
    if (old.op == Op::loop) loop_ = &old;
    if (old.op == Op::read_runs || old.op == Op::write_runs) prefetch(old);
    copy(old);
    loop_ = outer;
  }

  void prefetch(const Node& access) {
    if (function.objects[access.object].space != Space::storage || access.immediate == 0 ||
        accesses_ == max_prefetched_accesses) {
      return;
    }
    if (loop_ == nullptr && (function.span != 0 || function.rows() == 1)) return;
    Forecast forecast = loop_ != nullptr ? later_pass() : Forecast{};
    const std::size_t runs =
        access.operands.size() - (access.op == Op::write_runs ? access.layout.size() : 0);
    for (const Node* offset : std::span(access.operands).first(runs)) {
      Node* next = foresee(mapped(offset), forecast, 0);
      if (next == mapped(offset)) return;
      Node* node = b.append(Op::prefetch, Type::none, {next});
      node->object = access.object;
      node->immediate = access.immediate * function.lanes / runs;
    }
    ++accesses_;
  }

  /// Moves on each counter whose step may be wider than a vector.
  Forecast later_pass() {
    Forecast forecast;
    const Node& repeat = *loop_->body.back();
    for (std::size_t i = 0; repeat.op == Op::repeat && i < repeat.operands.size(); ++i) {
      const Node* counter = loop_->results[i];
      const Node& next = *repeat.operands[i];
      if (next.op != Op::add || (next.operands[0] == counter) == (next.operands[1] == counter))
        continue;
      const Node* step = next.operands[next.operands[0] == counter ? 1 : 0];
      const bool strides = step->is_constant()
                               ? as_signed(step->immediate, step->type) > function.lanes
                               : step->id < loop_->id;
      if (!strides) continue;
      forecast[mapped(counter)] =
          b.binary(Op::add, mapped(counter), b.with(Op::mul, mapped(step), passes_ahead));
    }
    return forecast;
  }

  /// Only a guess, where the value depends on memory.
  Node* foresee(Node* value, Forecast& forecast, unsigned depth) {
    if (const auto found = forecast.find(value); found != forecast.end()) return found->second;
    if (loop_ == nullptr && value->op == Op::group_id && value->immediate == 0) {
      return b.with(Op::add, value, 1);
    }
    if (value->op < Op::add || value->op > Op::trunc || depth == max_offset_depth) return value;
    Nodes operands;
    for (Node* operand : value->operands) operands.push_back(foresee(operand, forecast, depth + 1));
    return forecast[value] =
               operands == value->operands ? value : b.make(value->op, value->type, operands);
  }

  const Node* loop_ = nullptr;
  unsigned accesses_ = 0;
};

}  // namespace

void prefetch_runs(Function& function) { Prefetcher(function).run(); }

}  // namespace heddle::cpu::passes
