// Uniform decisions are plain branches. At a varying one, some lanes go ahead while the others
// wait: those that skip a `when` wait after it, and those that take an exit wait at the end of its
// block. Whenever no lane is left running, control moves to the innermost place where some may be
// waiting. So no statement runs under an empty mask, and lanes meet again at the end of every
// block.
//
// A workgroup that may be long polls for a stop: when it starts, on each pass of a loop or region
// that may be long itself, and once before each of the middling ones, which could add up.
#include "compiler/emit/control_flow.hpp"

#include <algorithm>
#include <limits>
#include <utility>

namespace heddle::cpu::emit {
namespace {

using ir::Node;
using ir::Nodes;
using ir::Op;
using ir::Type;

/// Work is a cost times the invocations that pay it, as the slowest operations go lane by lane.
/// Above these amounts it is long, or middling.
constexpr double long_work = 1 << 21;
constexpr double middling_work = 1 << 15;
constexpr double unbounded = std::numeric_limits<double>::infinity();
/// Up to this cost, the way to an exit is run without first testing that any lane takes it.
constexpr unsigned max_untested_cost = 6;

class ControlFlow {
 public:
  ControlFlow(Lanes& lanes, Storage& storage, const ir::Function& function,
              const std::function<void(const Node&)>& emit_simple)
      : lanes_(lanes),
        code_(lanes.code),
        storage_(storage),
        function_(function),
        emit_simple_(emit_simple),
        escapes_(find_escapes(function)),
        width_(function.invocations()),
        long_pass_(work(function.body) > long_work) {}

  void emit_group() {
    if (long_pass_) poll();
    emit_open(function_.body);
  }

 private:
  /// An open block, loop or varying `when`.
  struct Frame {
    /// Where waiting lanes go on, or the top of a loop.
    Label resume = nullptr;
    bool waiting = false;
    /// The variable for the lanes that arrive, unless those are always the ones that entered.
    Value arrived = nullptr;
    Values results;
  };

  void emit(const Nodes& body) {
    for (const Node* node : body) {
      switch (node->op) {
        case Op::block: emit_block(*node); break;
        case Op::when: emit_when(*node); break;
        case Op::loop: emit_loop(*node); break;
        case Op::region: emit_region(*node); break;
        case Op::exit: emit_exit(*node); break;
        case Op::repeat: emit_repeat(*node); break;
        case Op::group_any: emit_group_any(*node); break;
        default: emit_simple_(*node);
      }
    }
  }

  /// Leaves an open place to add instructions, which is unreachable after a terminator.
  void emit_open(const Nodes& body) {
    emit(body);
    if (!body.empty() && body.back()->kind() == ir::Kind::terminator) code_.begin(code_.label());
  }

  double work(const Nodes& body) const { return running_cost(body).value_or(unbounded) * width_; }

  /// That of all the passes of a loop or region that stands at the current place.
  double work(const Node& node) const {
    if (node.op == Op::region) return work(node.body);
    return node.immediate == 0 ? unbounded : work(node.body) * static_cast<double>(node.immediate);
  }

  void poll_before(const Node& node) {
    const double amount = work(node);
    if (long_pass_ && amount > middling_work && amount <= long_work) poll();
  }

  /// Returns from the kernel if it has been stopped.
  void poll() {
    const Value stop = code_.load(code_.int_type(32), storage_.stop_flag());
    LLVMSetOrdering(stop, LLVMAtomicOrderingMonotonic);
    LLVMSetAlignment(stop, sizeof(std::uint32_t));
    const Label stopped = code_.label();
    const Label onward = code_.label();
    code_.branch(code_.compare(LLVMIntNE, stop, 0), stopped, onward, true);
    code_.begin(stopped);
    LLVMBuildRetVoid(code_);
    code_.begin(onward);
  }

  Frame& open(const Node& node) {
    open_.push_back(&node);
    Frame& frame = frames_[&node];
    frame.resume = code_.label();
    for (const Node* result : node.results) frame.results.push_back(zeroed(lanes_.type(*result)));
    if (node.op != Op::when && std::ranges::any_of(escapes_[&node], &Node::varying)) {
      frame.arrived = zeroed(lanes_.type(Type::b1, true));
    }
    return frame;
  }

  Value zeroed(LLVMTypeRef type) {
    const Value variable = code_.variable(type);
    code_.store(LLVMConstNull(type), variable);
    return variable;
  }

  /// Passes the running lanes, with `from`'s operands, to a block's end or a loop's top.
  void arrive(const Node& from, const Node& to) {
    Frame& frame = frames_[&to];
    for (std::size_t i = 0; i < from.operands.size(); ++i) {
      const Value value = lanes_.value(from.operands[i], to.results[i]->varying());
      const Value variable = frame.results[i];
      code_.store(frame.waiting ? lanes_.blend(value, code_.get(variable)) : value, variable);
    }
    if (frame.arrived != nullptr) {
      const Value mask = lanes_.active_mask();
      code_.store(frame.waiting ? code_.binary(LLVMOr, mask, code_.get(frame.arrived)) : mask,
                  frame.arrived);
    }
    frame.waiting |= from.op == Op::exit && from.varying();
  }

  void resume(const Node& node, Value entered) {
    const Frame& frame = frames_[&node];
    code_.begin(frame.resume);
    lanes_.active = frame.arrived != nullptr ? code_.get(frame.arrived) : entered;
    for (std::size_t i = 0; i < node.results.size(); ++i) {
      lanes_.define(*node.results[i], code_.get(frame.results[i]));
    }
  }

  /// The innermost place where lanes may be waiting, looking no further out than `last`.
  Label next_place(const Node* last = nullptr) {
    for (auto node = open_.rbegin(); node != open_.rend(); ++node) {
      if (*node == last || frames_[*node].waiting) return frames_[*node].resume;
    }
    return nullptr;
  }

  void go_on_if_any(Label onward) {
    const Label elsewhere = next_place();
    if (elsewhere == nullptr) return code_.jump(onward);
    code_.branch(lanes_.any(lanes_.active), onward, elsewhere);
  }

  void emit_block(const Node& node) {
    const Value entered = lanes_.active;
    const Frame& frame = open(node);
    emit(node.body);
    open_.pop_back();
    resume(node, entered);
    if (frame.arrived == nullptr || !frame.waiting) return;
    const Label onward = code_.label();
    go_on_if_any(onward);
    code_.begin(onward);
  }

  void emit_when(const Node& node) {
    const Value entered = lanes_.active;
    const Value condition = lanes_.value(node.operands[0]);
    const Label onward = code_.label();
    if (!node.varying()) {
      emit_guarded(node, condition, onward);
      lanes_.active = entered;
      return code_.begin(onward);
    }
    const Value rest = lanes_.among_active(LLVMBuildNot(code_, condition, ""));
    lanes_.active = lanes_.among_active(condition);
    if (only_exits(node)) {
      std::for_each(node.body.begin(), node.body.end() - 1,
                    [&](const Node* statement) { emit_simple_(*statement); });
      arrive(*node.body.back(), *node.body.back()->target);
    } else {
      Frame& frame = open(node);
      frame.waiting = true;
      emit_guarded(node, lanes_.any(lanes_.active), onward);
      open_.pop_back();
      code_.begin(frame.resume);
    }
    lanes_.active = rest;
    go_on_if_any(onward);
    code_.begin(onward);
  }

  void emit_guarded(const Node& when, Value condition, Label otherwise) {
    const Label taken = code_.label();
    code_.branch(condition, taken, otherwise, when.unlikely);
    code_.begin(taken);
    emit(when.body);
  }

  static bool only_exits(const Node& when) {
    unsigned total = 0;
    for (const Node* node : when.body) {
      if (node->op == Op::exit) return total <= max_untested_cost;
      if (node->kind() != ir::Kind::pure) break;
      total += cost(*node);
    }
    return false;
  }

  void emit_exit(const Node& node) {
    arrive(node, *node.target);
    code_.jump(next_place(node.target));
  }

  void emit_loop(const Node& node) {
    poll_before(node);
    for (const Node* exit : escapes_[&node]) frames_[exit->target].waiting |= exit->varying();
    const Frame& frame = open(node);
    arrive(node, node);
    code_.jump(frame.resume);
    resume(node, lanes_.active);
    emit(node.body);
    open_.pop_back();
  }

  void emit_repeat(const Node& node) {
    const Node& loop = *open_.back();
    arrive(node, loop);
    if (work(loop) > long_work) poll();
    code_.jump(frames_[&loop].resume);
  }

  void emit_region(const Node& node) {
    if (!node.body.empty() && node.body.back()->op == Op::group_any) {
      found_in_group_ = zeroed(code_.int_type(1));
    }
    const std::uint32_t invocations = function_.invocations();
    poll_before(node);
    const bool polls = work(node) > long_work;
    width_ = std::min<std::uint32_t>(lanes_.count, invocations);
    const bool long_group = std::exchange(long_pass_, work(node.body) > long_work);
    Value end = storage_.invocations;
    if (!node.operands.empty()) end = code_.least(end, lanes_.value(node.operands[0]));
    code_.count(code_.u32(0), end, lanes_.count, [&](Value base) {
      storage_.vector_base = base;
      const std::uint32_t unit = function_.span != 0 ? function_.workgroup_size[0] : invocations;
      if (unit % lanes_.count != 0) {
        const Value left = code_.binary(LLVMSub, storage_.invocations, base);
        lanes_.active = lanes_.from_condition(LLVMBuildICmp(code_, LLVMIntSLT, lanes_.numbers(),
                                                            code_.splat(left, lanes_.count), ""));
      }
      if (polls) poll();
      emit_open(node.body);
    });
    width_ = invocations;
    long_pass_ = long_group;
    lanes_.active = nullptr;
  }

  /// It ends a region, after whose last vector the value is complete.
  void emit_group_any(const Node& node) {
    const Node* condition = node.operands[0];
    const Value here = condition->varying()
                           ? lanes_.any(lanes_.among_active(lanes_.value(condition)))
                           : lanes_.value(condition);
    const Value so_far = code_.binary(LLVMOr, here, code_.get(found_in_group_));
    code_.store(so_far, found_in_group_);
    lanes_.define(node, so_far);
  }

  Lanes& lanes_;
  Code& code_;
  Storage& storage_;
  const ir::Function& function_;
  const std::function<void(const Node&)>& emit_simple_;
  ir::NodeMap<Nodes> escapes_;
  /// The invocations that the current statement runs for: a vector's in a region, and otherwise
  /// all.
  std::uint32_t width_;
  /// Whether their way through that region, or else through the kernel, may be long.
  bool long_pass_;
  ir::NodeMap<Frame> frames_;
  std::vector<const Node*> open_;
  Value found_in_group_ = nullptr;
};

}  // namespace

void emit_control_flow(Lanes& lanes, Storage& storage, const ir::Function& function,
                       const std::function<void(const Node&)>& emit_simple) {
  ControlFlow(lanes, storage, function, emit_simple).emit_group();
}

}  // namespace heddle::cpu::emit
