#include "kernels/compile.hpp"

#include <fmt/core.h>

#include "kernels/description.hpp"
#include "kernels/includer.hpp"
#include "kernels/layout.hpp"
#include "system/names.hpp"

namespace heddle::detail {
namespace {

/// A translated source. Like device code, its bytes mean nothing to the host.
struct Module {
  std::string bytes;
  Parameters parameters;
};

std::string label_of(const Accelerator& device, const KernelDefinition& definition,
                     const KernelConfiguration& configuration) {
  const std::string& variant = configuration.name();
  return fmt::format("kernel '{}'{} on {}", definition.name(),
                     variant.empty() ? "" : " (" + variant + ")", device.info().id);
}

std::vector<heddle_pair> lend(const TextPairs& pairs) {
  std::vector<heddle_pair> lent;
  for (const auto& [key, value] : pairs) lent.push_back({to_abi(key), to_abi(value)});
  return lent;
}

Module translate(Accelerator& device, const KernelDefinition& definition,
                 const KernelConfiguration& configuration) {
  const std::vector<std::string>& languages = device.info().languages;
  if (std::ranges::count(languages, definition.language()) == 0) {
    throw Error(ErrorCode::unsupported,
                fmt::format("the device does not take the language '{}'; it takes {}",
                            definition.language(), join(languages)));
  }
  const std::vector<heddle_pair> defines = lend(configuration.defines());
  const std::vector<heddle_pair> metadata = lend(definition.metadata());
  Includer includer(definition, configuration);
  const heddle_translate_request request{
      .struct_size = sizeof request,
      .language = to_abi(definition.language()),
      .source_name = to_abi(definition.path().empty() ? definition.name() : definition.path()),
      .source = {definition.source().data(), definition.source().size()},
      .entry_point = to_abi(definition.entry_point()),
      .defines = {defines.data(), defines.size()},
      .metadata = {metadata.data(), metadata.size()},
      .includer = includer.get()};
  Sink module;
  DescriptionSink description;
  device.call([&](auto* error) {
    return device.plugin().compiler.translate(device.handle(), &request, module.get(),
                                              description.get(), error);
  });

  std::optional<Parameters> parameters = description.take();
  if (!parameters && definition.declared_parameters() == nullptr) {
    throw Error(ErrorCode::invalid_argument,
                fmt::format("the backend cannot reflect '{}', so the definition must declare the "
                            "kernel's parameters",
                            definition.language()));
  }
  if (!parameters) parameters = *definition.declared_parameters();
  check_parameters(*parameters);
  return {module.take(), std::move(*parameters)};
}

const Constant& find_constant(const ConstantSetting& setting, const Parameters& parameters) {
  const auto* name = std::get_if<std::string>(&setting.key);
  std::vector<std::string> known;
  for (const Constant& constant : parameters.constants) {
    if (name != nullptr ? constant.name == *name : constant.id == std::get<1>(setting.key)) {
      return constant;
    }
    known.push_back(name != nullptr && !constant.name.empty() ? constant.name
                                                              : std::to_string(constant.id));
  }
  const std::string wanted = name != nullptr ? *name : std::to_string(std::get<1>(setting.key));
  throw Error(
      ErrorCode::invalid_argument,
      fmt::format("there is no specialisation constant '{}'; {}", wanted, suggest(wanted, known)));
}

/// In rising order of id. Of two settings for one constant the later wins.
std::vector<heddle_constant_value> resolve_constants(const KernelConfiguration& configuration,
                                                     const Parameters& parameters) {
  std::map<std::uint32_t, std::uint64_t> bits;
  for (const ConstantSetting& setting : configuration.constants()) {
    const Constant& constant = find_constant(setting, parameters);
    const std::string name = constant.name.empty() ? std::to_string(constant.id) : constant.name;
    bits[constant.id] = concerning("constant '" + name + "'", [&] {
      return setting.value.convert(constant.default_value.type()).bits();
    });
  }
  std::vector<heddle_constant_value> values;
  for (const auto& [id, value] : bits) values.push_back({.id = id, .bits = value});
  return values;
}

TextPairs spell_options(const KernelConfiguration& configuration) {
  TextPairs spelt;
  for (const auto& [key, value] : configuration.options()) {
    spelt.emplace_back(key,
                       std::visit([](const auto& held) { return fmt::format("{}", held); }, value));
  }
  return spelt;
}

heddle_optimisation level_of(Optimisation level) {
  switch (level) {
    case Optimisation::none: return HEDDLE_OPTIMISE_NONE;
    case Optimisation::o1: return HEDDLE_OPTIMISE_O1;
    case Optimisation::o3: return HEDDLE_OPTIMISE_O3;
    case Optimisation::size: return HEDDLE_OPTIMISE_SIZE;
    default: return HEDDLE_OPTIMISE_O2;
  }
}

/// What the host can refuse alike for every backend.
void check_against_device(const DeviceInfo& device, const KernelConfiguration& configuration,
                          std::optional<Bounds> bounds, const Parameters& parameters) {
  if (bounds == Bounds::checked && !device.has(Feature::bounds_safety)) {
    throw Error(ErrorCode::unsupported,
                "checked bounds are required, and the device lacks bounds_safety");
  }
  if (const auto size = configuration.subgroup_size();
      size && std::ranges::count(device.subgroup_sizes, *size) == 0) {
    std::vector<std::string> sizes;
    for (const std::uint32_t each : device.subgroup_sizes) sizes.push_back(std::to_string(each));
    throw Error(ErrorCode::unsupported,
                fmt::format("the device lacks the subgroup size {}; it offers {}", *size,
                            sizes.empty() ? "none" : join(sizes)));
  }
  for (const Binding& binding : parameters.bindings) {
    if (binding.kind != Binding::Kind::push_constants || binding.access == Access::none) continue;
    if (const std::uint64_t size = fixed_size(binding); size > device.max_push_constant_size) {
      throw Error(ErrorCode::limit_exceeded,
                  fmt::format("{} bytes of push constants pass the device's limit of {}", size,
                              device.max_push_constant_size));
    }
  }
}

std::string generate_code(Accelerator& device, const Module& module,
                          const KernelConfiguration& configuration, std::optional<Bounds> bounds) {
  const auto constants = resolve_constants(configuration, module.parameters);
  check_against_device(device.info(), configuration, bounds, module.parameters);
  const TextPairs spelt = spell_options(configuration);
  const std::vector<heddle_pair> options = lend(spelt);
  const Dim3 block = configuration.block().value_or(Dim3{0, 0, 0});
  const heddle_compile_request request{
      .struct_size = sizeof request,
      .flags = bounds == Bounds::unchecked ? std::uint32_t{HEDDLE_COMPILE_UNCHECKED_BOUNDS} : 0,
      .module = {module.bytes.data(), module.bytes.size()},
      .constants = constants.data(),
      .constant_count = constants.size(),
      .block = {block.x, block.y, block.z},
      .subgroup_size = configuration.subgroup_size().value_or(0),
      .optimisation = level_of(configuration.optimisation()),
      .options = {options.data(), options.size()}};
  Sink code;
  device.call([&](auto* error) {
    return device.plugin().compiler.compile(device.handle(), &request, code.get(), error);
  });
  return code.take();
}

void load(Accelerator& device, std::string_view code, CompiledKernel& kernel) {
  const heddle_kernel_calls& calls = device.plugin().kernel;
  heddle_kernel* handle = nullptr;
  heddle_kernel_info info{.struct_size = sizeof info};
  device.call([&](auto* error) {
    return calls.load(device.handle(), {code.data(), code.size()}, &handle, &info, error);
  });
  kernel.loaded.handle = own(handle, calls.destroy);
  if (std::ranges::count(info.workgroup_size, 0U) != 0) {
    throw Error(ErrorCode::internal, "the plugin reported an empty workgroup");
  }
  kernel.workgroup_size = {info.workgroup_size[0], info.workgroup_size[1], info.workgroup_size[2]};
  kernel.subgroup_size = info.subgroup_size;
  kernel.shared_memory_size = info.shared_memory_size;
  for (const heddle_pair& pair : std::span(info.plan.data, info.plan.count)) {
    kernel.plan.emplace_back(from_abi(pair.key), from_abi(pair.value));
  }
}

}  // namespace

Parameters reflect_kernel(const Core& core, Accelerator& device, const KernelDefinition& definition,
                          const KernelConfiguration& configuration) {
  return concerning(label_of(device, definition, configuration), [&] {
    return translate(core.open(device).device, definition, configuration).parameters;
  });
}

Compilation compile_kernel(const Core& core, Accelerator& device,
                           const KernelDefinition& definition,
                           const KernelConfiguration& configuration) {
  Engine& engine = core.engine();
  const std::optional<Bounds> bounds = configuration.bounds()
                                           ? configuration.bounds()
                                           : engine.configuration.bounds_for(definition.name());
  const auto kernel = std::make_shared<CompiledKernel>(CompiledKernel{definition, configuration});
  kernel->loaded.label = label_of(device, definition, configuration);
  concerning(kernel->loaded.label, [&] {
    kernel->loaded.channel = &core.open(device);
    Module module = translate(device, definition, configuration);
    load(device, generate_code(device, module, configuration, bounds), *kernel);
    kernel->parameters = std::move(module.parameters);
  });
  kernel->id = ++engine.last_kernel_id;
  return {kernel};
}

}  // namespace heddle::detail
