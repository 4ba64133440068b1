#include "shrink.hpp"

#include <utility>

#include "evaluate.hpp"
#include "print.hpp"

namespace heddle::random {
namespace {

class Shrinker {
 public:
  Shrinker(Program& program, const Fails& fails, unsigned attempts)
      : program_(program), fails_(fails), attempts_(attempts), source_(to_glsl(program)) {}

  void run() {
    // Statements first, since dropping one drops its expressions for free.
    for (const bool expressions : {false, false, true, false, true, false}) {
      for (std::size_t i = program_.functions.size(); i-- > 0;) {
        Function& function = program_.functions[i];
        expressions ? simplify(function.body) : prune(function.body);
        if (expressions && function.result) simplify(*function.result);
      }
    }
  }

 private:
  /// Keeps the replacement if the program still fails. Otherwise all that `part` owns stays put.
  template <class T>
  bool replace(T& part, T replacement) {
    if (attempts_ == 0) return false;
    std::swap(part, replacement);
    try {
      std::string source = to_glsl(program_);
      // Nothing changes in a function that is no longer called.
      if (source == source_) return true;
      const Buffers expected = evaluate(program_).buffers;
      --attempts_;
      if (fails_(program_, expected)) {
        source_ = std::move(source);
        return true;
      }
    } catch (const Undefined&) {
      // The fault has to show in a program with a right result.
    }
    std::swap(part, replacement);
    return false;
  }

  bool splice(Block& block, std::size_t index, const Block& replacement) {
    Block changed = block;
    const auto at = changed.erase(changed.begin() + static_cast<std::ptrdiff_t>(index));
    changed.insert(at, replacement.begin(), replacement.end());
    return replace(block, std::move(changed));
  }

  /// From the end, so that a variable's uses go before the statement that sets it.
  void prune(Block& block) {
    for (std::size_t i = block.size(); i-- > 0;) {
      if (splice(block, i, {}) || block[i].kind == Kind::unit) continue;
      for (Block& body : block[i].bodies) prune(body);
      for (const Block& body : block[i].bodies) {
        if (!body.empty() && splice(block, i, body)) break;
      }
    }
  }

  void simplify(Block& block) {
    for (Statement& s : block) {
      if (s.kind == Kind::unit) continue;
      for (Expression& operand : s.operands) simplify(operand);
      for (Block& body : s.bodies) simplify(body);
    }
  }

  void simplify(Expression& e) {
    if (e.op == Op::constant || replace(e, constant(1, e.type)) || e.operands.empty()) return;
    if (e.op != Op::convert && e.type != Type::boolean) {
      for (const Expression& operand : e.operands) {
        if (replace(e, convert(e.type, operand))) return simplify(e);
      }
    }
    for (Expression& operand : e.operands) simplify(operand);
  }

  Program& program_;
  const Fails& fails_;
  unsigned attempts_;
  std::string source_;
};

}  // namespace

Program shrink(Program program, const Fails& fails, unsigned attempts) {
  Shrinker(program, fails, attempts).run();
  return program;
}

}  // namespace heddle::random
