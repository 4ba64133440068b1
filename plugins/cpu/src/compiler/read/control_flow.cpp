// Follows SPIR-V's structured control flow from a function's first block.
//
// A merge block, a continue target, a loop's header and a switch's next case each become the end of
// an IR block while their construct is being built, so a branch to one of them is an exit. Any
// other branch is the only way into its target, which is built in place.
//
// A phi is a variable. It is read once, where its block starts, so a predecessor can write the phis
// of all its successors before it branches, in any order.
#include "compiler/read/control_flow.hpp"

#include <algorithm>
#include <unordered_set>
#include <utility>

#include "compiler/read/barriers.hpp"
#include "compiler/read/instructions.hpp"

namespace heddle::cpu::reader {
namespace {

using ir::Node;
using ir::Op;

/// In place of the label of the next block: every path has ended.
constexpr Id nowhere = 0;

struct Case {
  Id label = nowhere;
  std::vector<std::uint64_t> literals;
  Case* falls_into = nullptr;
  bool is_fallen_into = false;
};

/// Builds one call of one function.
class Call {
 public:
  /// `is_last` if the invocation ends when it returns.
  Call(Context& context, Barriers& barriers, Checks* checks, bool is_last)
      : c_(context), b_(context.b), barriers_(barriers), checks_(checks), is_last_(is_last) {}

  /// Leaves what the function returns in `result`.
  void run(Id function, std::span<const Id> arguments, Pointer result) {
    const Routine& routine = c_.module.routine(function);
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      Value& parameter = values_[routine.parameters[i]] = c_.value(arguments[i]);
      parameter.owns_place = false;
      if (checks_ != nullptr) {
        checks_->accesses.name_parameter(routine.parameters[i], parameter.place);
      }
    }
    result_ = std::move(result);
    Values* const caller = std::exchange(c_.locals, &values_);
    b_.block([&](Node* body) {
      body_ = body;
      go_to(routine.entry);
    });
    c_.locals = caller;
  }

 private:
  /// Builds everything that follows a branch to `label`, up to the end of the construct.
  void go_to(Id label) {
    while (label != nowhere && b_.reachable()) {
      if (is_exit(label)) {
        if (label == merged_return_ && label != innermost_) leave_early();
        return b_.exit(exits_[label]);
      }
      const Block& block = c_.module.block(label);
      label = block.merge.opcode() == spv::OpLoopMerge ? loop(label, block) : straight(block);
    }
  }

  void leave_early() {
    if (checks_ != nullptr && is_last_) checks_->leave();
  }

  /// Whether nothing is left to do in this call after a block's statements.
  [[nodiscard]] bool only_returns(const Block& block) const {
    const Instruction last = block.terminator.instruction;
    if (last.opcode() != spv::OpBranch) return last.opcode() == spv::OpReturn;
    const Block& next = c_.module.block(last[0]);
    return next.statements.empty() && next.merge.opcode() == spv::OpNop && only_returns(next);
  }

  [[nodiscard]] bool is_exit(Id label) const {
    const auto found = exits_.find(label);
    return found != exits_.end() && found->second != nullptr;
  }

  /// Builds an IR block that branches to `label` leave.
  void until(Id label, const std::function<void()>& fill) {
    b_.block([&](Node* block) {
      Node* const outer = std::exchange(exits_[label], block);
      const Id enclosing = std::exchange(innermost_, label);
      fill();
      innermost_ = enclosing;
      exits_[label] = outer;
    });
  }

  Id loop(Id header, const Block& block) {
    const Id merge = block.merge[0];
    const Id continuing = block.merge[1];
    b_.location = block.terminator.location;
    if (checks_ != nullptr) ++checks_->accesses.loops;
    until(merge, [&] {
      b_.loop({}, [&](Node& node) {
        node.unroll = (block.merge[2] & spv::LoopControlUnrollMask) != 0;
        until(continuing, [&] { go_to(straight(block)); });
        if (b_.reachable() && continuing != header) until(header, [&] { go_to(continuing); });
        if (b_.reachable()) b_.append(Op::repeat);
      });
    });
    if (checks_ != nullptr) --checks_->accesses.loops;
    return merge;
  }

  /// Builds a block, and any selection that it heads. Returns the label that comes next.
  Id straight(const Block& block) {
    for (const Statement& statement : block.statements) {
      b_.location = statement.location;
      if (checks_ != nullptr) checks_->before(statement.instruction);
      if (statement.instruction.opcode() == spv::OpFunctionCall) {
        call(statement.instruction,
             is_last_ && &statement == &block.statements.back() && only_returns(block));
      } else {
        read(statement.instruction);
      }
      if (!b_.reachable()) return nowhere;
      if (checks_ != nullptr) checks_->after(statement.instruction);
    }
    b_.location = block.terminator.location;
    barriers_.note_other_instruction();
    for (const auto& [type, phi, value] : block.outputs) {
      c_.memory.store(variable_of(type, phi), c_.value(value));
    }
    const Instruction terminator = block.terminator.instruction;
    if (block.merge.opcode() != spv::OpSelectionMerge) return branch(terminator, nowhere);
    const Id merge = block.merge[0];
    if (terminator.opcode() == spv::OpSwitch && terminator.operands(2).empty()) {
      const Block& after = c_.module.block(merge);
      if (after.statements.empty() && only_returns(after)) merged_return_ = merge;
    }
    until(merge, [&] { go_to(branch(terminator, merge)); });
    return merge;
  }

  Id branch(Instruction terminator, Id merge) {
    switch (terminator.opcode()) {
      case spv::OpBranch: return terminator[0];
      case spv::OpBranchConditional: return choose(terminator, merge);
      case spv::OpSwitch: return choose_case(terminator);
      case spv::OpReturnValue: c_.memory.store(result_, c_.value(terminator[0])); [[fallthrough]];
      case spv::OpReturn:
      case spv::OpUnreachable:
        if (innermost_ != nowhere) leave_early();
        b_.exit(body_);
        return nowhere;
      default: c_.refuse(terminator);
    }
  }

  /// Whether a block does nothing but break, continue or return.
  [[nodiscard]] bool only_leaves(Id label, Id merge) const {
    const Block& block = c_.module.block(label);
    const Instruction last = block.terminator.instruction;
    if (!block.statements.empty() || block.merge.opcode() != spv::OpNop) return false;
    if (last.opcode() == spv::OpBranch) return is_exit(last[0]) && last[0] != merge;
    return last.opcode() != spv::OpBranchConditional && last.opcode() != spv::OpSwitch;
  }

  Id choose(Instruction terminator, Id merge) {
    Node* condition = c_.number(terminator[0]);
    Id inner = terminator[1];
    Id rest = terminator[2];
    if (inner == rest) return rest;
    // The arm that leaves soonest and furthest goes inside, so a run of breaks stays flat, and an
    // exit from the innermost block comes last, where it may vanish.
    const auto rank = [&](Id label) {
      if (label == merge) return 0;
      if (is_exit(label)) return label == innermost_ ? 3 : 4;
      return only_leaves(label, merge) ? 2 : 1;
    };
    if (rank(rest) > rank(inner)) {
      std::swap(inner, rest);
      condition = b_.invert(condition);
    }
    b_.when(condition, [&] { go_to(inner); });
    return rest;
  }

  /// Each case is a `when` that the invocations which break never come out of. Those that fall
  /// through leave a block around it, and the next case's condition includes this one's.
  Id choose_case(Instruction terminator) {
    const Number selector = c_.number(terminator[0]);
    const Id fallback = terminator[1];
    std::deque<Case> cases = find_cases(terminator, selector.type());
    const std::vector<const Case*> order = order_cases(cases);
    const auto matches = [&](const Case& option, Number any) {
      for (const auto value : option.literals) any = any | selector.equals(selector.bits(value));
      return any;
    };
    const Number never(b_, b_.boolean(false));
    Number enters = never;
    for (const Case* option : std::span(order).first(order.size() - 1)) {
      enters = matches(*option, option->is_fallen_into ? enters : never);
      if (option->label == fallback) {
        Number listed = never;
        for (const Case& other : cases) listed = matches(other, listed);
        enters = enters | ~listed;
      }
      const auto build = [&] { b_.when(enters, [&] { go_to(option->label); }); };
      if (option->falls_into == nullptr) {
        build();
      } else {
        until(option->falls_into->label, [&] {
          build();
          go_to(option->falls_into->label);
        });
      }
      if (!b_.reachable()) return nowhere;
    }
    return order.back()->label;
  }

  /// One for each distinct target, with the default first.
  std::deque<Case> find_cases(Instruction terminator, ir::Type selector) const {
    std::deque<Case> cases;
    std::unordered_map<Id, Case*> by_label;
    const auto case_at = [&](Id label) -> Case& {
      Case*& found = by_label[label];
      if (found == nullptr) found = &cases.emplace_back(Case{label});
      return *found;
    };
    case_at(terminator[1]);
    const std::size_t words = bits(selector) > 32 ? 2 : 1;
    for (auto rest = terminator.operands(2); !rest.empty(); rest = rest.subspan(words + 1)) {
      case_at(rest[words]).literals.push_back(literal(rest.first(words)));
    }
    for (Case& option : cases) {
      option.falls_into = find_fall_through(option.label, by_label);
      if (option.falls_into != nullptr) option.falls_into->is_fallen_into = true;
    }
    return cases;
  }

  Case* find_fall_through(Id start, const std::unordered_map<Id, Case*>& cases) const {
    std::unordered_set<Id> seen;
    for (std::vector<Id> pending{start}; !pending.empty();) {
      const Id label = pending.back();
      pending.pop_back();
      if (is_exit(label) || !seen.insert(label).second) continue;
      if (label != start && cases.contains(label)) return cases.at(label);
      const Block& block = c_.module.block(label);
      const Instruction last = block.terminator.instruction;
      // Nothing inside a loop or another switch may branch to a case of this one.
      if (block.merge.opcode() == spv::OpLoopMerge || last.opcode() == spv::OpSwitch) {
        if (block.merge.opcode() != spv::OpNop) pending.push_back(block.merge[0]);
      } else if (last.opcode() == spv::OpBranch) {
        pending.push_back(last[0]);
      } else if (last.opcode() == spv::OpBranchConditional) {
        pending.insert(pending.end(), {last[1], last[2]});
      }
    }
    return nullptr;
  }

  /// Each case comes just before the one that it falls into. The last needs no condition, so the
  /// default goes there if it can.
  static std::vector<const Case*> order_cases(const std::deque<Case>& cases) {
    std::vector<const Case*> order;
    const auto add_chain = [&](const Case& first) {
      if (first.is_fallen_into) return;
      for (const Case* next = &first; next != nullptr; next = next->falls_into) {
        order.push_back(next);
      }
    };
    std::for_each(cases.begin() + 1, cases.end(), add_chain);
    add_chain(cases.front());
    return order;
  }

  const Pointer& variable_of(Id type, Id phi) {
    const auto [found, is_new] = phis_.try_emplace(phi);
    if (is_new) found->second = c_.memory.allocate(c_.module.type(type));
    return found->second;
  }

  void read(Instruction instruction) {
    if (barriers_.read(instruction)) return;
    barriers_.note_other_instruction();
    if (instruction.opcode() == spv::OpPhi) {
      return c_.define(instruction, c_.memory.load(variable_of(instruction[0], instruction[1])));
    }
    b_.precise = instruction.operands().size() > 2 &&
                 c_.module.decoration(instruction[1], spv::DecorationNoContraction);
    for (const auto family : {read_access, read_composite, read_arithmetic, read_linear_algebra,
                              read_subgroup, read_print, read_extended, read_atomic}) {
      if (family(c_, instruction)) return;
    }
    c_.refuse(instruction);
  }

  void call(Instruction instruction, bool is_last) {
    barriers_.note_other_instruction();
    const Type& type = c_.result_type(instruction);
    const Pointer result = type.scalars == 0 ? Pointer{&type} : c_.memory.allocate(type);
    Call(c_, barriers_, checks_, is_last).run(instruction[2], instruction.operands(3), result);
    if (!b_.reachable()) return;
    c_.define(instruction,
              type.is_large() ? Value{&type, {}, result, true} : c_.memory.load(result));
  }

  Context& c_;
  ir::Builder& b_;
  Barriers& barriers_;
  Checks* checks_;
  bool is_last_;
  /// The end of the `switch` with no cases that spirv-opt turns early returns into breaks from.
  Id merged_return_ = nowhere;
  Values values_;
  std::unordered_map<Id, Pointer> phis_;
  std::unordered_map<Id, Node*> exits_;
  Id innermost_ = nowhere;
  Node* body_ = nullptr;
  Pointer result_;
};

}  // namespace

void read_entry_point(Context& context, Checks* checks) {
  Barriers barriers(context);
  Call(context, barriers, checks, true).run(context.module.entry_point(), {}, {});
}

}  // namespace heddle::cpu::reader
