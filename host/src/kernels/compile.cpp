#include "kernels/compile.hpp"

#include <fmt/core.h>

#include <heddle/abi/extensions/primitives.h>

#include "cache/cached_module.hpp"
#include "cache/keys.hpp"
#include "kernels/description.hpp"
#include "kernels/includer.hpp"
#include "kernels/layout.hpp"
#include "kernels/native.hpp"
#include "lambda/text_code.hpp"
#include "reports/checking.hpp"
#include "system/names.hpp"

namespace heddle::detail {
namespace {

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

Translation translate(Accelerator& device, const KernelDefinition& definition,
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

  Translation translation{module.take(), description.take(), includer.take_lookups()};
  if (translation.parameters) check_parameters(*translation.parameters);
  return translation;
}

std::shared_ptr<const CachedModule> obtain_module(KernelCache& cache, const CacheKey& key,
                                                  Accelerator& device,
                                                  const KernelDefinition& definition,
                                                  const KernelConfiguration& configuration) {
  device.refuse_if_lost();
  return cache.module(
      key,
      [&](const Translation& stored) {
        return Includer(definition, configuration).confirms(stored.lookups);
      },
      [&] { return translate(device, definition, configuration); });
}

const Parameters& parameters_of(const Translation& translation,
                                const KernelDefinition& definition) {
  if (translation.parameters) return *translation.parameters;
  if (definition.declared_parameters() == nullptr) {
    throw Error(ErrorCode::invalid_argument,
                fmt::format("the backend cannot reflect '{}', so the definition must declare the "
                            "kernel's parameters",
                            definition.language()));
  }
  check_parameters(*definition.declared_parameters());
  return *definition.declared_parameters();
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

/// One file may serve machines of every kind, so what only that asks for is not insisted on.
Check settle_check(const CheckSetting& asked, const DeviceInfo& device, std::string_view label,
                   Log& log) {
  const std::optional<std::string> reason = why_not_checked(asked, device);
  if (!reason) return asked.level;
  if (asked.from_code) throw Error(ErrorCode::unsupported, *reason);
  log(LogLevel::warning, fmt::format("{} runs unchecked: {}", label, *reason));
  return Check::off;
}

std::uint32_t compile_flags(std::optional<Bounds> bounds, Check check) {
  if (check == Check::with_nan) return HEDDLE_COMPILE_CHECK | HEDDLE_COMPILE_CHECK_NAN;
  if (check == Check::on) return HEDDLE_COMPILE_CHECK;
  return bounds == Bounds::unchecked ? std::uint32_t{HEDDLE_COMPILE_UNCHECKED_BOUNDS} : 0;
}

/// A request to generate code, with all that it points to but the module.
class CodeRequest {
 public:
  CodeRequest(std::string_view module, const Parameters& parameters,
              const KernelConfiguration& configuration, std::uint32_t flags)
      : constants_(resolve_constants(configuration, parameters)),
        spelt_(spell_options(configuration)),
        options_(lend(spelt_)) {
    const Dim3 block = configuration.block().value_or(Dim3{0, 0, 0});
    request_ = {.struct_size = sizeof request_,
                .flags = flags,
                .module = {module.data(), module.size()},
                .constants = constants_.data(),
                .constant_count = constants_.size(),
                .block = {block.x, block.y, block.z},
                .subgroup_size = configuration.subgroup_size().value_or(0),
                .optimisation = level_of(configuration.optimisation()),
                .options = {options_.data(), options_.size()}};
  }
  CodeRequest(const CodeRequest&) = delete;
  CodeRequest& operator=(const CodeRequest&) = delete;

  [[nodiscard]] const heddle_compile_request& get() const { return request_; }

 private:
  std::vector<heddle_constant_value> constants_;
  TextPairs spelt_;
  std::vector<heddle_pair> options_;
  heddle_compile_request request_{};
};

std::string generate_code(Accelerator& device, const heddle_compile_request& request) {
  Sink code;
  device.call([&](auto* error) {
    return device.plugin().compiler.compile(device.handle(), &request, code.get(), error);
  });
  return code.take();
}

/// `call(kernel, info, error)` is one of the plugin's ways to load.
template <class Call>
void load(Accelerator& device, Printer& printer, CompiledKernel& kernel, const Call& call) {
  heddle_kernel* handle = nullptr;
  heddle_kernel_info info{.struct_size = sizeof info};
  device.create([&](auto* error) { return call(&handle, &info, error); });
  kernel.loaded.handle = own(handle, device.plugin().kernel.destroy);
  if (std::ranges::count(info.workgroup_size, 0U) != 0) {
    throw Error(ErrorCode::internal, "the plugin reported an empty workgroup");
  }
  kernel.workgroup_size = {info.workgroup_size[0], info.workgroup_size[1], info.workgroup_size[2]};
  kernel.subgroup_size = info.subgroup_size;
  kernel.shared_memory_size = info.shared_memory_size;
  for (const heddle_pair& pair : std::span(info.plan.data, info.plan.count)) {
    kernel.plan.emplace_back(from_abi(pair.key), from_abi(pair.value));
  }
  if ((info.flags & HEDDLE_KERNEL_REPORTS) != 0) {
    kernel.loaded.reporting = Reporting{&printer, kernel.workgroup_size,
                                        kernel.definition.metadata(call_site_key).value_or("")};
  }
}

/// False if the kernel has no native function, or the device runs none.
bool load_native(Accelerator& device, Printer& printer, const heddle_compile_request& request,
                 CompiledKernel& kernel) {
  if (!kernel.definition.native_function()) return false;
  const auto calls = device.extension<heddle_native_kernels_calls>(HEDDLE_NATIVE_KERNELS_NAME,
                                                                   HEDDLE_NATIVE_KERNELS_REVISION);
  if (calls.load == nullptr) return false;
  load(device, printer, kernel, [&](auto... results) {
    return calls.load(device.handle(), &request, native_function_of(kernel), results...);
  });
  return true;
}

void load_primitive(Accelerator& device, Printer& printer, CompiledKernel& kernel) {
  const auto calls =
      device.extension<heddle_primitives_calls>(HEDDLE_PRIMITIVES_NAME, HEDDLE_PRIMITIVES_REVISION);
  if (calls.load == nullptr) throw Error(ErrorCode::unsupported, "the device lacks primitives");
  const std::string& source = kernel.definition.source();
  heddle_primitive_request request{};
  std::memcpy(&request, source.data(), std::min(source.size(), sizeof request));
  request.struct_size = sizeof request;
  load(device, printer, kernel,
       [&](auto... results) { return calls.load(device.handle(), &request, results...); });
}

}  // namespace

Parameters reflect_kernel(const Core& core, Accelerator& device, const KernelDefinition& definition,
                          const KernelConfiguration& configuration) {
  return concerning(label_of(device, definition, configuration), [&] {
    const auto module =
        obtain_module(core.engine().cache, module_key(device, definition, configuration),
                      core.open(device).device, definition, configuration);
    return parameters_of(module->translation, definition);
  });
}

Compilation compile_kernel(const Core& core, Accelerator& device,
                           const KernelDefinition& definition,
                           const KernelConfiguration& configuration) {
  Engine& engine = core.engine();
  const std::optional<Bounds> bounds = configuration.bounds()
                                           ? configuration.bounds()
                                           : engine.configuration.bounds_for(definition.name());
  const std::string label = label_of(device, definition, configuration);
  return concerning(label, [&] {
    Channel& channel = core.open(device);
    const auto new_kernel = [&](const Parameters& parameters) {
      return std::make_shared<CompiledKernel>(CompiledKernel{
          definition, configuration, ++engine.last_kernel_id, parameters, {&channel, {}, label}});
    };
    if (definition.language() == detail::primitive_language) {
      const auto kernel = new_kernel(parameters_of({}, definition));
      load_primitive(device, engine.printer, *kernel);
      return Compilation{kernel};
    }
    const Check check =
        settle_check(check_asked(engine.configuration, device.info(), definition, configuration),
                     device.info(), label, engine.log);
    const CacheKey source = module_key(device, definition, configuration);
    const auto module = obtain_module(engine.cache, source, device, definition, configuration);
    const Parameters& parameters = parameters_of(module->translation, definition);
    const CodeRequest request(module->translation.bytes, parameters, configuration,
                              compile_flags(bounds, check));
    check_against_device(device.info(), configuration, bounds, parameters);
    const CacheKey code = code_key(source, module->digest, request.get());

    Compilation result{.origin = KernelOrigin::memory_cache};
    result.kernel = engine.cache.kernel(kernel_key(code, definition, configuration), [&] {
      const auto kernel = new_kernel(parameters);
      kernel->checked = check != Check::off;
      if (load_native(device, engine.printer, request.get(), *kernel)) {
        result.origin = KernelOrigin::compiler;
        return KernelCache::Loaded{kernel, definition.source().size()};
      }
      std::size_t code_size = 0;
      result.origin = engine.cache.load_code(
          code, [&] { return generate_code(device, request.get()); },
          [&](std::string_view bytes) {
            load(device, engine.printer, *kernel, [&](auto... results) {
              return device.plugin().kernel.load(device.handle(), {bytes.data(), bytes.size()},
                                                 results...);
            });
            code_size = bytes.size();
          });
      if (module->is_new.exchange(false)) result.origin = KernelOrigin::compiler;
      return KernelCache::Loaded{kernel, definition.source().size() + code_size};
    });
    return result;
  });
}

}  // namespace heddle::detail
