#include <algorithm>

#include <fmt/format.h>

#include "cli/commands.hpp"
#include "cli/kernel_arguments.hpp"
#include "cli/reports.hpp"
#include "cli/watchdog.hpp"
#include "timing.hpp"

namespace heddle::cli {
namespace {

constexpr std::string_view dump_prefix = "dump.";

void describe(std::string& text, const Field& field, int depth) {
  const std::string declaration =
      fmt::format("{:{}}{} {}", "", 2 * depth, field.type_name(), field.name);
  text += fmt::format("{:<36} offset {}", declaration, field.offset);
  const Field* inner = &field;
  for (; inner->kind == Field::Kind::array || inner->kind == Field::Kind::runtime_array;
       inner = &inner->children.front()) {
    text += fmt::format(", stride {}", inner->stride);
    if (inner->specialised_length) text += ", length set by a constant";
  }
  if (inner->columns > 1) {
    text +=
        fmt::format(", column stride {}, row stride {}", inner->column_stride, inner->row_stride);
  }
  text += '\n';
  for (const Field& member : inner->children) describe(text, member, depth + 1);
}

void describe(std::string& text, const Binding& binding) {
  if (binding.kind == Binding::Kind::push_constants) {
    text += "push constants\n";
  } else {
    text += fmt::format("binding {}.{}{}: {}, {}\n", binding.set, binding.number,
                        binding.array_length > 0 ? fmt::format("[{}]", binding.element) : "",
                        to_string(binding.kind), use_of(binding));
  }
  for (const View& view : binding.views) {
    text += fmt::format("  block {}{}{}\n", view.block_name, view.instance_name.empty() ? "" : " ",
                        view.instance_name);
    for (const Field& member : view.members) describe(text, member, 2);
  }
}

std::string to_text(const Kernel& kernel) {
  std::string text, dumps;
  const auto fact = [&text](std::string_view label, std::string_view value) {
    text += fmt::format("{:<14} {}\n", label, value);
  };
  const Dim3 size = kernel.workgroup_size();
  fact("kernel", fmt::format("{} ({}, entry point {})", kernel.name(),
                             kernel.definition().language(), kernel.entry_point()));
  fact("device", fmt::format("{} ({})", kernel.device().id(), kernel.device().name()));
  fact("workgroup", fmt::format("{} x {} x {}", size.x, size.y, size.z));
  fact("subgroup", std::to_string(kernel.subgroup_size()));
  fact("shared memory", fmt::format("{} bytes", kernel.shared_memory_size()));
  for (const auto& [key, value] : kernel.plan()) {
    if (key.starts_with(dump_prefix)) {
      dumps += fmt::format("\n--- {} ---\n{}{}", key.substr(dump_prefix.size()), value,
                           value.ends_with('\n') ? "" : "\n");
    } else {
      fact(key, value);
    }
  }
  text += '\n';
  for (const Binding& binding : kernel.parameters().bindings) describe(text, binding);
  for (const Constant& constant : kernel.parameters().constants) {
    text += fmt::format("constant {}: {} {}, by default {}\n", constant.id,
                        to_string(constant.default_value.type()),
                        constant.name.empty() ? "(no name)" : constant.name,
                        to_string(constant.default_value));
  }
  return text + dumps;
}

}  // namespace

std::string_view use_of(const Binding& binding) {
  return binding.access == Access::none ? "unused" : to_string(binding.access);
}

std::string_view to_string(Binding::Kind kind) {
  constexpr std::string_view names[] = {"storage", "uniform", "push_constants"};
  return names[static_cast<int>(kind)];
}

std::string inspect_kernel(const Options& options) {
  Watchdog watchdog(options.timeout, options.file);
  KernelConfiguration configuration = make_configuration(options);
  if (!options.dumps.empty()) {
    configuration.set_option("dump", fmt::to_string(fmt::join(options.dumps, ",")));
  }
  const KernelDefinition definition = make_definition(options);
  std::vector<GivenArgument> arguments = read_arguments(options);
  const Device device = choose_device(make_runtime(options), options, definition);
  Kernel kernel;
  const double compile_ms = timing::milliseconds([&] {
    kernel = compile_with_constants(device, definition, configuration, arguments, options);
  });

  for (const std::string& stage : options.dumps) {
    const std::string key = std::string(dump_prefix) + stage;
    if (std::ranges::count(kernel.plan(), key, &TextPairs::value_type::first) == 0) {
      throw UsageError("--dump: {} has no stage '{}'", device.id(), stage);
    }
  }
  return options.json ? to_json(InspectReport{kernel, compile_ms}) : to_text(kernel);
}

}  // namespace heddle::cli
