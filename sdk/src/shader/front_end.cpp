// The two pipelines: source to a stored module, and a stored module to a `Shader`.
#include <algorithm>

#include <glslang/build_info.h>
#include <spirv-tools/libspirv.h>

#include <heddle/sdk/archive.hpp>
#include <heddle/sdk/shader/front_end.hpp>

#include "block_arrays.hpp"
#include "compile_hlsl.hpp"
#include "compile_source.hpp"
#include "compiler_thread.hpp"
#include "fold.hpp"
#include "isolate.hpp"
#include "limits.hpp"
#include "measure.hpp"
#include "number_bindings.hpp"
#include "reflect.hpp"
#include "repair.hpp"
#include "workgroup.hpp"

namespace heddle::sdk::shader {
namespace {

/// Starts a stored module, and changes with its layout or meaning.
constexpr std::uint32_t module_format = 0x48530001;

/// What of a kernel's parameters the host has relied on, so that no constant may change it.
struct Footprint {
  std::vector<std::uint32_t> array_lengths;
  std::uint64_t push_constant_size = 0;
};

struct StoredModule {
  Module module;
  bool size_is_open = false;
  Footprint footprint;
};

Footprint footprint_of(const std::vector<Binding>& bindings) {
  Footprint footprint;
  for (const Binding& binding : bindings) {
    footprint.array_lengths.push_back(binding.array_length);
    if (binding.kind == HEDDLE_BINDING_PUSH_CONSTANTS) {
      footprint.push_constant_size = binding.views.front().size;
    }
  }
  return footprint;
}

Bytes store(const StoredModule& stored) {
  return ArchiveWriter()
      .write(module_format)
      .write(stored.module.words())
      .write(stored.module.source_name())
      .write(std::uint8_t{stored.size_is_open})
      .write(stored.footprint.array_lengths)
      .write(stored.footprint.push_constant_size)
      .take();
}

StoredModule load(std::span<const std::byte> bytes) {
  ArchiveReader reader(bytes);
  if (reader.read<std::uint32_t>() != module_format) {
    throw Error(HEDDLE_STATUS_INVALID_ARGUMENT, "the module was not made by this plugin");
  }
  auto words = reader.read<Words>();
  return {Module(std::move(words), reader.read<std::string>()),
          reader.read<std::uint8_t>() != 0,
          {reader.read<std::vector<std::uint32_t>>(), reader.read<std::uint64_t>()}};
}

/// One id has one value, even where several constants with different defaults share it.
void add_defaults(const std::vector<Constant>& constants, ConstantValues& values) {
  for (const Constant& constant : constants) values.try_emplace(constant.id, constant.default_bits);
}

/// Gives a module that is small enough to validate.
Module prepare(Words words, std::string_view entry_point, const TranslateRequest& request) {
  Module module = isolate(Module(std::move(words), std::string(request.source_name)), entry_point);
  check_complexity(module);
  return size_block_arrays(repair(std::move(module)), request.metadata);
}

Translation run_translate(const TranslateRequest& request) {
  const std::string name(request.source_name);
  CompiledSource source = request.language == "spirv"
                              ? CompiledSource{.spirv = read_words(request.source, name),
                                               .entry_point = std::string(request.entry_point)}
                              : compile_source(request);
  Module module = prepare(std::move(source.spirv), source.entry_point, request);
  std::optional<Fault> fault = find_fault(module);
  if (fault && request.language == "hlsl") {
    fault = find_fault(module, Rules::before_hlsl_legalisation);
    if (!fault) {
      module = prepare(legalise_hlsl(module), source.entry_point, request);
      fault = find_fault(module);
    }
  }
  if (fault) {
    const char* const origin = request.language == "spirv" ? "" : "glslang compiles this to ";
    throw Error(HEDDLE_STATUS_COMPILE_FAILED,
                fmt::format("{}: {}invalid SPIR-V: {}", fault->location, origin, fault->reason));
  }
  number_bindings(module, request.language, source.outline);

  Description description{.constants = describe_constants(module)};
  ConstantValues defaults;
  add_defaults(description.constants, defaults);
  description.bindings = describe_bindings(module, fold(module, defaults));
  order_views(description.bindings, request.language, source.outline);
  Bytes stored =
      store({std::move(module), source.size_is_open, footprint_of(description.bindings)});
  return {std::move(stored), std::move(description)};
}

ConstantValues choose_values(const Module& module, const std::vector<Constant>& constants,
                             const CompileRequest& request) {
  ConstantValues values;
  for (const heddle_constant_value& given : request.constants) {
    if (!std::ranges::binary_search(constants, given.id, {}, &Constant::id)) {
      throw Error(HEDDLE_STATUS_INVALID_ARGUMENT,
                  fmt::format("{}: there is no specialisation constant with id {}",
                              module.source_name(), given.id));
    }
    values[given.id] = given.bits;
  }
  if (request.block) apply_block(module, *request.block, values);
  add_defaults(constants, values);
  return values;
}

Dim3 choose_size(const Module& folded, bool size_is_open, const std::optional<Dim3>& block) {
  const auto text = [](Dim3 size) {
    return fmt::format("{} x {} x {}", size[0], size[1], size[2]);
  };
  const Dim3 size = size_is_open && block ? *block : workgroup_size(folded);
  if (block && *block != size) {
    throw Error(HEDDLE_STATUS_INVALID_ARGUMENT,
                fmt::format("{}: the block of {} contradicts the kernel's workgroup size of {}",
                            folded.source_name(), text(*block), text(size)));
  }
  if (std::ranges::count(size, 0U) != 0) {
    throw Error(HEDDLE_STATUS_INVALID_ARGUMENT, fmt::format("{}: the workgroup size of {} is empty",
                                                            folded.source_name(), text(size)));
  }
  return size;
}

void check_footprint(const StoredModule& stored, const std::vector<Binding>& bindings) {
  const auto refuse = [&](std::string_view change) {
    throw Error(HEDDLE_STATUS_UNSUPPORTED, fmt::format("{}: a specialisation constant cannot {}",
                                                       stored.module.source_name(), change));
  };
  const Footprint footprint = footprint_of(bindings);
  if (footprint.array_lengths != stored.footprint.array_lengths) {
    refuse("change the length of an array of blocks");
  }
  if (footprint.push_constant_size > stored.footprint.push_constant_size) {
    refuse("enlarge the push constants");
  }
}

Shader run_specialise(const CompileRequest& request) {
  const StoredModule stored = load(request.module);
  const Module& module = stored.module;
  Shader shader{.entry_point = std::string(module.entry_point().string(2))};
  shader.description.constants = describe_constants(module);

  const Module folded = fold(module, choose_values(module, shader.description.constants, request));
  shader.workgroup_size = choose_size(folded, stored.size_is_open, request.block);
  shader.shared_memory_size = check_memory(folded);
  shader.description.bindings = describe_bindings(module, folded);
  check_footprint(stored, shader.description.bindings);
  // An array that has grown may now overlap the next member of its block, for one.
  const bool has_changed = std::ranges::any_of(module.declarations(), is_specialisation);
  if (const auto fault = has_changed ? find_fault(folded) : std::nullopt) {
    throw Error(HEDDLE_STATUS_INVALID_ARGUMENT,
                fmt::format("{}: the constants make the kernel invalid: {}", fault->location,
                            fault->reason));
  }
  shader.spirv = with_local_size(folded, shader.workgroup_size);
  return shader;
}

}  // namespace

std::vector<std::string> languages() { return {"glsl", "hlsl", "spirv"}; }

std::string identity() {
  return fmt::format("shader {:x}, glslang {}.{}.{}, SPIRV-Tools {}", module_format,
                     GLSLANG_VERSION_MAJOR, GLSLANG_VERSION_MINOR, GLSLANG_VERSION_PATCH,
                     spvSoftwareVersionString());
}

Translation translate(const TranslateRequest& request) {
  if (std::ranges::count(languages(), request.language) == 0) {
    throw Error(HEDDLE_STATUS_UNSUPPORTED,
                fmt::format("the language '{}' is not supported, only glsl, hlsl and spirv",
                            request.language));
  }
  Translation translation;
  run_on_compiler_thread([&](const OnCaller& on_caller) {
    TranslateRequest relayed = request;
    if (relayed.source_name.empty()) relayed.source_name = "kernel";
    // The host's includer may be used on the calling thread only.
    relayed.includer = [&](std::string_view name, std::string_view from, heddle_include_kind kind) {
      if (!request.includer) throw Error(HEDDLE_STATUS_UNSUPPORTED, "there is no includer");
      IncludedFile file;
      on_caller([&] { file = request.includer(name, from, kind); });
      return file;
    };
    translation = run_translate(relayed);
  });
  return translation;
}

Shader specialise(const CompileRequest& request) {
  Shader shader;
  run_on_compiler_thread([&](const OnCaller&) { shader = run_specialise(request); });
  return shader;
}

}  // namespace heddle::sdk::shader
