#include "compiler/plan.hpp"

#include <set>

#include <fmt/core.h>

namespace heddle::cpu {
namespace {

using namespace ir;

struct Survey {
  unsigned regions = 0;
  unsigned scalar = 0;
  unsigned contiguous = 0;
  unsigned scattered = 0;
  std::set<std::pair<std::uint32_t, std::string>> notes;
};

std::string describe_divergence(const Node& when, const Node* loop) {
  const Node& last = *when.body.back();
  // A block is made before anything inside it.
  return loop != nullptr && last.op == Op::exit && last.target->id < loop->id
             ? "the loop diverges, and runs until its last lane leaves"
             : "the branch diverges, and runs each side that any lane takes";
}

/// `loop` is the innermost one around the body, if any.
void survey_body(const Function& function, const Nodes& body, const Node* loop, Survey& survey) {
  for (const Node* node : body) {
    const auto note = [&](std::string_view what) {
      ++survey.scattered;
      const std::string& name = function.objects[node->object].name;
      survey.notes.emplace(node->location, fmt::format(fmt::runtime(what), name));
    };
    switch (node->op) {
      case Op::region: ++survey.regions; break;
      case Op::when:
        if (node->varying() && !node->unlikely)
          survey.notes.emplace(node->location, describe_divergence(*node, loop));
        break;
      case Op::read:
      case Op::write:
      case Op::atomic_once: ++survey.scalar; break;
      case Op::read_runs:
      case Op::write_runs: ++survey.contiguous; break;
      case Op::gather_elements:
      case Op::gather: note("reading '{}' gathers, as lanes are not side by side"); break;
      case Op::scatter: note("writing '{}' scatters, as lanes are not side by side"); break;
      case Op::atomic_by_lane: note("the atomic operation on '{}' runs lane by lane"); break;
      default: break;
    }
    if (!node->unlikely)
      survey_body(function, node->body, node->op == Op::loop ? node : loop, survey);
  }
}

}  // namespace

sdk::Pairs describe_plan(const Function& function, Isa isa) {
  Survey survey;
  survey_body(function, function.body, nullptr, survey);
  if (function.gathering_loop) {
    survey.notes.emplace(*function.gathering_loop,
                         "the loop would diverge and mostly gather, so there is only one lane");
  }
  sdk::Pairs plan{{"strategy", std::string(name(isa))},
                  {"lanes", std::to_string(function.lanes)},
                  {"vectors", function.span != 0 ? "across workgroups" : "within a workgroup"},
                  {"regions", std::to_string(survey.regions)},
                  {"accesses", fmt::format("{} scalar, {} contiguous, {} lane by lane",
                                           survey.scalar, survey.contiguous, survey.scattered)}};
  for (const auto& [location, text] : survey.notes) {
    const std::string& where = function.locations[location];
    plan.push_back({"note", where.empty() ? text : fmt::format("{}: {}", where, text)});
  }
  return plan;
}

}  // namespace heddle::cpu
