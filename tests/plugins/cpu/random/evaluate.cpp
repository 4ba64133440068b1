#include "evaluate.hpp"

#include <algorithm>
#include <bitset>
#include <utility>

#include "cell.hpp"

namespace heddle::random {
namespace {

/// Statements in one workgroup: far more than the generator's loops allow.
constexpr std::uint64_t most_steps = 100'000;

using Mask = std::bitset<1024>;

/// The invocations that have jumped, and wait at the end of the construct that they left.
struct Jumps {
  Mask broken;
  Mask continued;
};

using Cells = std::vector<std::vector<Cell>>;

class Workgroup {
 public:
  Workgroup(const Program& program, std::uint32_t index, Cells& cells, Evaluation& evaluation)
      : program_(program),
        index_(index),
        size_(program.group_size()),
        cells_(cells),
        evaluation_(evaluation),
        variables_(program.variables.size(), Lanes(size_)) {
    for (std::uint32_t i = 0; i < size_; ++i) alive_.set(i);
    forget(std::nullopt, alive_);
  }

  void run() { call(program_.functions.size() - 1, {}, alive_); }

 private:
  template <class Action>
  void for_each(const Mask& mask, Action action) const {
    for (std::uint32_t i = 0; i < size_; ++i) {
      if (mask[i]) action(i);
    }
  }

  /// Unsets what a function declares, or without one, what the workgroup starts afresh.
  void forget(std::optional<std::size_t> owner, const Mask& mask) {
    for (std::size_t v = 0; v < variables_.size(); ++v) {
      if (program_.variables[v].function != owner) continue;
      for_each(mask, [&](std::uint32_t i) { variables_[v][i].reset(); });
    }
    for (std::size_t a = 0; a < cells_.size(); ++a) {
      const Array& array = program_.arrays[a];
      if (array.is_buffer() || array.function != owner) continue;
      const std::size_t copies = array.space == Space::shared ? 1 : size_;
      cells_[a].assign(copies * array.length * array.width, Cell());
    }
  }

  static std::uint32_t coordinate(std::uint32_t index, const std::array<std::uint32_t, 3>& extent,
                                  unsigned axis) {
    for (unsigned i = 0; i < axis; ++i) index /= extent.at(i);
    return index % extent.at(axis);
  }

  [[nodiscard]] Value read(BuiltIn which, std::uint32_t i) const {
    const auto after = [which](BuiltIn first) {
      return static_cast<unsigned>(which) - static_cast<unsigned>(first);
    };
    const std::uint32_t lanes = program_.subgroup_size;
    if (which >= BuiltIn::push_0) return program_.push_constants.at(after(BuiltIn::push_0));
    if (which == BuiltIn::subgroup_count) return (size_ + lanes - 1) / lanes;
    if (which == BuiltIn::subgroup_size) return lanes;
    if (which >= BuiltIn::groups_x) return program_.groups.at(after(BuiltIn::groups_x));
    if (which >= BuiltIn::group_x) {
      return coordinate(index_, program_.groups, after(BuiltIn::group_x));
    }
    if (which == BuiltIn::subgroup) return i / lanes;
    if (which == BuiltIn::lane) return i % lanes;
    if (which >= BuiltIn::global_x) {
      const unsigned axis = after(BuiltIn::global_x);
      return coordinate(index_, program_.groups, axis) * program_.workgroup_size.at(axis) +
             coordinate(i, program_.workgroup_size, axis);
    }
    if (which == BuiltIn::local_index) return i;
    return coordinate(i, program_.workgroup_size, after(BuiltIn::local_x));
  }

  /// Null outside a buffer.
  Cell* locate(std::size_t subject, const std::vector<Expression>& operands, std::uint32_t i) {
    const Array& array = program_.arrays[subject];
    const Value index = wrap(Type::u32, value(operands[0], i));
    const Value component = array.width == 1 ? 0 : value(operands[1], i);
    if (component >= array.width || (index >= array.length && !array.is_buffer())) {
      throw Undefined("an index outside an array");
    }
    if (index >= array.length) {
      ++evaluation_.accesses_out_of_bounds;
      const Value stride = array.width * bits(array.type) / 8;
      if (wrap(Type::u32, index * stride) < array.length * stride) evaluation_.strays_far = true;
      return nullptr;
    }
    const Value copy = array.space == Space::invocation ? i : 0;
    return &cells_[subject][(copy * array.length + index) * array.width + component];
  }

  [[nodiscard]] Visitor visitor(std::uint32_t i) const { return {index_, i, barriers_}; }

  [[nodiscard]] Value variable(std::size_t v, std::uint32_t i) const {
    if (!variables_[v][i]) throw Undefined("a read of a variable that nothing set");
    return *variables_[v][i];
  }

  Value value(const Expression& e, std::uint32_t i) {
    switch (e.op) {
      case Op::constant: return e.value;
      case Op::variable: return variable(e.value, i);
      case Op::built_in: return read(static_cast<BuiltIn>(e.value), i);
      case Op::length: return program_.arrays[e.value].length;
      case Op::load: {
        Cell* cell = locate(e.value, e.operands, i);
        return cell == nullptr ? 0 : cell->read(visitor(i));
      }
      default: {
        std::array<Value, 3> x{};
        for (std::size_t k = 0; k < e.operands.size(); ++k) x.at(k) = value(e.operands[k], i);
        return wrap(e.type, compute(e.op, e.operands[0].type, x[0], x[1], x[2]));
      }
    }
  }

  Lanes values(const Expression& e, const Mask& mask) {
    Lanes result(size_);
    for_each(mask, [&](std::uint32_t i) { result[i] = value(e, i); });
    return result;
  }

  void assign(std::optional<std::size_t> target, const Lanes& values, const Mask& mask) {
    if (target) for_each(mask, [&](std::uint32_t i) { variables_[*target][i] = values[i]; });
  }

  Mask where(const Expression& condition, const Mask& mask) {
    Mask result;
    for_each(mask, [&](std::uint32_t i) { result[i] = value(condition, i) != 0; });
    return result;
  }

  Lanes atomic(const Statement& s, const Mask& mask) {
    Lanes old(size_);
    for_each(mask, [&](std::uint32_t i) {
      const Value operand = value(s.operands[2], i);
      const Value comparand = s.op == Op::compare_exchange ? value(s.operands[3], i) : 0;
      Cell* cell = locate(s.subject, s.operands, i);
      // What an atomic operation outside a buffer gives is not defined.
      if (cell == nullptr) return;
      old[i] = cell->update(visitor(i), s.op, s.target && !in_unit_, s.operands[2].type, operand,
                            comparand);
    });
    return old;
  }

  Lanes subgroup(const Statement& s, const Mask& mask) {
    const std::uint32_t width = program_.subgroup_size;
    Lanes operands = values(s.operands[0], mask);
    operands.resize(size_ + width);
    Lanes result(size_);
    for_each(mask, [&](std::uint32_t i) {
      const auto first = operands.begin() + (i - i % width);
      result[i] = compute(s, Lanes(first, first + width), i % width, value(s.operands[1], i));
    });
    return result;
  }

  Lanes call(std::size_t index, const Statement& s, Mask mask) {
    const Function& function = program_.functions[index];
    forget(index, mask);
    for (std::size_t k = 0; k < function.parameters.size(); ++k) {
      assign(function.parameters[k], values(s.operands[k], mask), mask);
    }
    if (s.in_out) assign(function.in_out, variables_[*s.in_out], mask);

    Lanes result(size_);
    Lanes* const outer = std::exchange(result_, &result);
    ++depth_;
    Jumps jumps;
    const Mask remaining = run(function.body, mask, jumps);
    if (function.result) give_result(*function.result, remaining);
    --depth_;
    result_ = outer;
    if (s.in_out) assign(s.in_out, variables_[*function.in_out], mask);
    return result;
  }

  void give_result(const Expression& e, const Mask& mask) {
    for_each(mask, [&](std::uint32_t i) { (*result_)[i] = value(e, i); });
  }

  Mask choose(const Statement& s, const Mask& mask, Jumps& outer) {
    // The invocations that start at each body, and last those that match no label.
    std::vector<Mask> entering(s.bodies.size() + 1);
    const auto find = [&](Value label) {
      std::size_t k = 0;
      while (k < s.labels.size() &&
             std::ranges::count(s.labels[k], static_cast<std::int64_t>(label)) == 0)
        ++k;
      return k;
    };
    for_each(mask, [&](std::uint32_t i) {
      const std::size_t k = find(value(s.operands[0], i));
      entering[k < s.bodies.size() ? k : find(static_cast<Value>(default_label))].set(i);
    });
    Jumps jumps;
    Mask falling;
    for (std::size_t k = 0; k < s.bodies.size(); ++k) {
      falling = run(s.bodies[k], falling | entering[k], jumps);
    }
    outer.continued |= jumps.continued;
    return falling | jumps.broken | entering.back();
  }

  Mask repeat(const Statement& s, Mask mask) {
    Mask finished;
    for (bool test = s.kind == Kind::loop; mask.any(); test = true) {
      take_step();
      const Mask staying = test ? where(s.operands[0], mask) : mask;
      finished |= mask & ~staying;
      Jumps jumps;
      mask = run(s.bodies[0], staying, jumps);
      mask |= jumps.continued;
      finished |= jumps.broken;
      if (s.target) assign(s.target, values(s.operands[1], mask), mask);
    }
    return finished;
  }

  void take_step() {
    if (++steps_ > most_steps) throw Undefined("a runaway loop");
  }

  /// Gives the invocations that go on to the next statement.
  Mask run(const Statement& s, const Mask& mask, Jumps& jumps) {
    take_step();
    ++(mask.count() == size_ ? evaluation_.converged : evaluation_.diverged)[s.kind];
    switch (s.kind) {
      case Kind::assign: assign(s.target, values(s.operands[0], mask), mask); return mask;
      case Kind::store:
        for_each(mask, [&](std::uint32_t i) {
          const Value stored = value(s.operands[2], i);
          if (Cell* cell = locate(s.subject, s.operands, i)) cell->write(visitor(i), stored);
        });
        return mask;
      case Kind::atomic: assign(s.target, atomic(s, mask), mask); return mask;
      case Kind::subgroup: assign(s.target, subgroup(s, mask), mask); return mask;
      case Kind::call: assign(s.target, call(s.subject, s, mask), mask); return mask;
      case Kind::branch: {
        const Mask taken = where(s.operands[0], mask);
        const Mask through = run(s.bodies[0], taken, jumps);
        return through | run(s.bodies[1], mask & ~taken, jumps);
      }
      case Kind::choice: return choose(s, mask, jumps);
      case Kind::loop:
      case Kind::do_loop: return repeat(s, mask);
      case Kind::unit:
        in_unit_ = true;
        run(s.bodies[0], mask, jumps);
        in_unit_ = false;
        return mask;
      case Kind::break_out: jumps.broken |= mask; return {};
      case Kind::continue_loop: jumps.continued |= mask; return {};
      case Kind::return_from:
        if (!s.operands.empty()) give_result(s.operands[0], mask);
        if (depth_ == 1) alive_ &= ~mask;
        return {};
      case Kind::barrier:
        if (mask != alive_) throw Undefined("a divergent barrier");
        ++barriers_;
        return mask;
    }
    return mask;
  }

  Mask run(const Block& block, Mask mask, Jumps& jumps) {
    for (const Statement& s : block) {
      if (mask.any()) mask = run(s, mask, jumps);
    }
    return mask;
  }

  const Program& program_;
  std::uint32_t index_;
  std::uint32_t size_;
  Cells& cells_;
  Evaluation& evaluation_;
  std::vector<Lanes> variables_;
  Mask alive_;
  Lanes* result_ = nullptr;
  unsigned depth_ = 0;
  bool in_unit_ = false;
  std::uint64_t barriers_ = 0;
  std::uint64_t steps_ = 0;
};

}  // namespace

Evaluation evaluate(const Program& program) {
  Cells cells;
  for (const Array& array : program.arrays) {
    cells.emplace_back(array.contents.begin(), array.contents.end());
  }
  Evaluation evaluation;
  for (std::uint32_t group = 0; group < program.group_count(); ++group) {
    Workgroup(program, group, cells, evaluation).run();
  }
  for (std::size_t a = 0; a < cells.size(); ++a) {
    std::vector<Value>& contents = evaluation.buffers.emplace_back();
    if (!program.arrays[a].is_buffer()) continue;
    for (const Cell& cell : cells[a]) contents.push_back(cell.value().value());
  }
  return evaluation;
}

}  // namespace heddle::random
