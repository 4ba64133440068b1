#include <algorithm>

#include "child.hpp"
#include "rules/rules.hpp"

namespace heddle::conformance {

std::vector<Rule> abi_rules() {
  std::vector<Rule> all;
  for (const auto group :
       {plugin_rules, convention_rules, buffer_rules, compiler_rules, dispatch_rules, queue_rules,
        report_rules, extension_rules, primitive_rules, meaning_rules}) {
    for (const Rule& rule : group()) all.push_back(rule);
  }
  return all;
}

std::size_t Findings::count(Verdict verdict) const {
  return static_cast<std::size_t>(std::ranges::count(results, verdict, &Result::verdict));
}

Findings run(const Plan& plan, const Observer& observer) {
  Findings findings;
  std::optional<Child> child;
  std::string obstacle;
  const auto is_per_device = [](const Rule& rule) { return rule.scope >= Scope::device; };
  const auto per_device = std::size_t(std::ranges::count_if(plan.rules, is_per_device));

  const auto try_rules = [&](bool on_device, std::optional<std::uint32_t> device) {
    for (std::uint32_t i = 0; i < plan.rules.size(); ++i) {
      const Rule& rule = plan.rules[i];
      if (is_per_device(rule) != on_device) continue;
      if (!obstacle.empty()) {
        findings.results.push_back({rule, device, Verdict::skipped, obstacle});
        continue;
      }
      const std::size_t others = plan.device ? 0 : std::max(findings.devices.size(), 1UL) - 1;
      observer(rule, findings.results.size(), plan.rules.size() + others * per_device);
      if (!child || !child->usable()) child.emplace(plan);
      child->try_rule(i, device, findings);
      if (rule.scope == Scope::essential && findings.results.back().verdict == Verdict::failed) {
        obstacle = spell(rule.name, " failed");
      }
    }
  };

  try_rules(false, std::nullopt);
  if (obstacle.empty() && plan.device && *plan.device >= findings.devices.size()) {
    throw WrongPlan(
        spell("there is no device ", *plan.device, "; the plugin has ", findings.devices.size()));
  }
  if (obstacle.empty() && findings.devices.empty()) obstacle = "the plugin has no devices";
  if (!obstacle.empty()) {
    try_rules(true, std::nullopt);
    return findings;
  }
  for (std::uint32_t device = 0; device < findings.devices.size(); ++device) {
    if (plan.device.value_or(device) == device) try_rules(true, device);
  }
  return findings;
}

}  // namespace heddle::conformance
