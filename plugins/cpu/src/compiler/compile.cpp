#include "compiler/compile.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <ranges>
#include <set>

#include <fmt/core.h>

#include <heddle/sdk/error.hpp>

#include "compiler/emit/entry_function.hpp"
#include "compiler/emit/machine.hpp"
#include "compiler/pipeline.hpp"
#include "compiler/plan.hpp"

namespace heddle::cpu {
namespace {

std::uint32_t required_lanes(const sdk::Pairs& options) {
  const auto text = sdk::find(options, "lanes");
  if (!text) return 0;
  for (std::uint32_t lanes = min_subgroup_size; lanes <= max_subgroup_size; lanes *= 2) {
    if (*text == std::to_string(lanes)) return lanes;
  }
  throw sdk::Error(HEDDLE_STATUS_INVALID_ARGUMENT,
                   fmt::format("option 'lanes' is '{}', but must be 4, 8, 16, 32 or 64", *text));
}

std::set<std::string_view> requested_dumps(const sdk::Pairs& options) {
  std::set<std::string_view> dumps;
  for (const auto part : std::views::split(sdk::find(options, "dump").value_or(""), ',')) {
    const std::string_view form(part.begin(), part.end());
    if (form != "steps" && form != "ir" && form != "llvm" && form != "asm") {
      throw sdk::Error(
          HEDDLE_STATUS_INVALID_ARGUMENT,
          fmt::format("option 'dump' lists '{}', but takes steps, ir, llvm and asm", form));
    }
    dumps.insert(form);
  }
  return dumps;
}

std::uint64_t group_cost(const ir::Function& function, Isa isa) {
  const std::optional<double> once = running_cost(function.body);
  if (!once) return 0;
  double registers = 1.0 * function.workgroup_size[0] * function.rows() / register_lanes(isa);
  if (function.span == 0) registers = std::ceil(registers);
  return static_cast<std::uint64_t>(std::clamp(*once * registers, 1.0, 1e12));
}

std::uint32_t bundle(const ir::Function& function) {
  if (function.span == 0) return 1;
  return function.lanes / std::gcd(function.lanes, function.workgroup_size[0]);
}

bool has_narrow_vectors(const ir::Function& function) {
  const auto is_narrow = [](const ir::Node* value) {
    return bits(value->type) == 8 || bits(value->type) == 16;
  };
  bool found = false;
  walk(function.body, [&](const ir::Node& node) {
    const bool on_vectors = node.varying() || node.op == ir::Op::write_runs;
    found |= on_vectors && (is_narrow(&node) || std::ranges::any_of(node.operands, is_narrow) ||
                            std::ranges::any_of(node.results, is_narrow));
  });
  return found;
}

bool asks_for_denormals(const sdk::Pairs& options) {
  const std::string_view choice = sdk::find(options, "denormals").value_or("flush");
  if (choice == "keep" || choice == "flush") return choice == "keep";
  throw sdk::Error(HEDDLE_STATUS_INVALID_ARGUMENT,
                   fmt::format("option 'denormals' is '{}', but must be keep or flush", choice));
}

}  // namespace

CompiledKernel compile(const sdk::shader::Shader& shader, const CompileOptions& options) {
  const std::set<std::string_view> dumps = requested_dumps(options.options);
  std::string steps;
  ir::Function function = vectorise(shader, options, required_lanes(options.options),
                                    [&](std::string_view step, const ir::Function& current) {
                                      verify(current, step);
                                      if (!dumps.contains("steps")) return;
                                      steps +=
                                          fmt::format("; after {}\n{}\n", step, print(current));
                                    });

  function.keeps_denormals |= asks_for_denormals(options.options);

  const emit::Machine machine(options.isa, options.has_lse, options.optimisation,
                              has_narrow_vectors(function));
  emit::Code code;
  machine.adopt(code.module());
  CompiledKernel kernel{.scratch_size = emit_entry(code, function, options.isa),
                        .group_cost = group_cost(function, options.isa),
                        .bundle = bundle(function),
                        .keeps_denormals = function.keeps_denormals,
                        .plan = describe_plan(function, options.isa)};
  machine.optimise(code.module());
  kernel.probes = std::move(function.probes);
  kernel.probes.lanes = function.lanes;
  if (options.checking != sdk::Check::off) {
    kernel.plan.insert(kernel.plan.begin() + 1,
                       {"check", options.checking == sdk::Check::on ? "on" : "on, with NaN"});
  }

  if (dumps.contains("steps")) kernel.plan.push_back({"dump.steps", steps});
  if (dumps.contains("ir")) kernel.plan.push_back({"dump.ir", print(function)});
  if (dumps.contains("llvm")) kernel.plan.push_back({"dump.llvm", emit::print(code.module())});
  if (dumps.contains("asm")) kernel.plan.push_back({"dump.asm", machine.assembly(code.module())});
  kernel.object = machine.object(code.module());
  return kernel;
}

}  // namespace heddle::cpu
