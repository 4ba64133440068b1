// A value may move to its only use if no step with an effect lies between. The pass goes backwards,
// so that all uses of a step are known when it is reached.
#include "placement.hpp"

#include <algorithm>
#include <optional>

namespace heddle::detail {
namespace {

using Form = StepPlacement::Form;

/// Keeps lines short, and far from a compiler's limits on one expression.
constexpr std::uint32_t deepest_expression = 5;

struct Uses {
  std::uint32_t count = 0;
  /// The number of effects before the last one.
  std::uint32_t moment = 0;
  std::uint32_t depth = 0;
};

bool is_given(TraceOp op) {
  return op == TraceOp::invocation || op == TraceOp::argument || op == TraceOp::buffer;
}

/// glslang works out an expression of literals itself, in double precision whatever their type, and
/// refuses a literal index that is out of range even where it is never reached. So one constant of
/// each such expression gets a variable.
void pin_constants(std::span<const TraceStep> steps, std::span<StepPlacement> placements) {
  // For a step that would be written with literals alone, one of those.
  std::vector<std::optional<std::uint32_t>> literals(steps.size());
  for (std::uint32_t i = 0; i < steps.size(); ++i) {
    const TraceStep& step = steps[i];
    if (step.op == TraceOp::constant && !placements[i].changes) literals[i] = i;
    if (step.has_effect() || step.operand_count == 0) continue;
    const TracedType& first = *steps[step.operands().front()].type;
    const std::optional<std::uint32_t> last = literals[step.operands().back()];
    if (!last) continue;
    if (step.op == TraceOp::element) {
      const bool in_buffer = steps[step.operands().front()].op == TraceOp::buffer;
      if (steps[*last].literal >= (in_buffer ? INT32_MAX : first.count))
        placements[*last].pinned = true;
    } else if (std::ranges::all_of(step.operands(),
                                   [&](auto each) { return literals[each].has_value(); })) {
      const bool is_plain_copy = step.op == TraceOp::copy && first.scalar == step.type->scalar;
      if (!is_plain_copy) placements[*last].pinned = true;
      if (is_plain_copy && !placements[i].changes) literals[i] = last;
    }
  }
}

Form choose_form(std::span<const TraceStep> steps, std::span<const StepPlacement> placements,
                 std::size_t index, const Uses& uses, std::uint32_t moment) {
  const TraceStep& step = steps[index];
  if (step.has_effect()) return Form::statement;
  if (uses.count == 0) return Form::unused;
  if (step.is_part() || is_given(step.op)) return Form::inline_text;
  if (placements[index].changes || placements[index].pinned || step.op == TraceOp::zeros)
    return Form::statement;
  if (step.op == TraceOp::constant) return Form::inline_text;
  if (step.op == TraceOp::copy) {
    const std::uint32_t source = step.operands().front();
    // Vulkan lets an array in the push constants be indexed only alike by all invocations.
    if (steps[source].op == TraceOp::argument && step.type->kind != TracedType::Kind::number) {
      return Form::statement;
    }
    if (steps[source].type->scalar == step.type->scalar && !steps[source].is_part() &&
        !placements[source].changes) {
      return Form::alias;
    }
  }
  const bool can_move = uses.count == 1 && uses.moment == moment;
  return can_move && uses.depth < deepest_expression ? Form::inline_text : Form::statement;
}

}  // namespace

std::vector<StepPlacement> place_steps(std::span<const TraceStep> steps) {
  std::vector<StepPlacement> placements(steps.size());
  std::uint32_t moment = 0;
  for (const TraceStep& step : steps) {
    moment += step.has_effect() ? 1 : 0;
    const bool counts = step.op == TraceOp::begin_loop && step.operand_count != 0;
    if (step.op == TraceOp::assign || step.is_atomic() || counts) {
      placements[whole_of(steps, step.operands().front())].changes = true;
    }
  }

  pin_constants(steps, placements);

  std::vector<Uses> uses(steps.size());
  for (std::size_t i = steps.size(); i-- > 0;) {
    const TraceStep& step = steps[i];
    moment -= step.has_effect() ? 1 : 0;
    const Form form = placements[i].form = choose_form(steps, placements, i, uses[i], moment);
    if (form == Form::unused) continue;
    // A loop's step is evaluated on every pass.
    Uses passed_on{step.op == TraceOp::begin_loop ? 2U : 1U, moment, 0};
    if (form != Form::statement) passed_on = uses[i];
    if (form == Form::inline_text && !step.is_part() && step.op != TraceOp::copy) ++passed_on.depth;
    for (const std::uint32_t operand : step.operands()) {
      Uses& total = uses[operand];
      total = {std::min(total.count + passed_on.count, 2U),
               std::max(total.moment, passed_on.moment), std::max(total.depth, passed_on.depth)};
    }
  }
  return placements;
}

}  // namespace heddle::detail
