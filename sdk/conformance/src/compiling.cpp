// A probe's way from the name of a kernel to a loaded one.
#include <algorithm>
#include <tuple>

#include "subject.hpp"

namespace heddle::conformance {
namespace {

using namespace std::string_view_literals;

constexpr struct {
  std::string_view name, language, text;
} embedded_kernels[] = {
#include "kernels.inc"
};

std::optional<std::string> find_kernel(const std::string& folder, std::string_view name,
                                       std::string_view language) {
  if (!folder.empty()) {
    if (auto text = read_file(spell(folder, "/", name, ".", language))) return text;
  }
  for (const auto& kernel : embedded_kernels) {
    if (kernel.name == name && kernel.language == language) return std::string(kernel.text);
  }
  return std::nullopt;
}

/// Spells a description as lines, and holds it to the order that the ABI gives.
class Listener {
 public:
  Listener(const Probe& probe, Translation& target) : probe_(probe), target_(target) {}

  heddle_description_sink sink() {
    return {.struct_size = sizeof(heddle_description_sink),
            .context = this,
            .begin = [](void* self) { static_cast<Listener*>(self)->begin(); },
            .add_binding = forward<heddle_binding>,
            .add_view = forward<heddle_view>,
            .add_field = forward<heddle_field>,
            .add_constant = forward<heddle_constant>};
  }

 private:
  void begin() {
    probe_.require(!target_.described, "a description was begun twice");
    target_.described = true;
  }

  template <class Item>
  static void forward(void* context, const Item* item) {
    Listener& self = *static_cast<Listener*>(context);
    self.probe_.require(self.caller_ == std::this_thread::get_id(),
                        "a description was written on another thread than the caller's");
    self.probe_.require(self.target_.described, "a description did not start with begin");
    self.probe_.require(item->struct_size >= sizeof *item && item->reserved == 0,
                        "a part of a description has a wrong struct_size or reserved field");
    self.target_.lines.push_back(self.add(*item));
  }

  std::string add(const heddle_binding& binding) {
    constexpr const char* kinds[] = {"storage", "uniform", "push constants"};
    probe_.require(binding.kind < 3 && binding.access < 4, "a binding's kind or access is unknown");
    probe_.require(binding.element < std::max(binding.array_length, 1U),
                   "a binding's element lies past its array");
    probe_.require(
        binding.kind != HEDDLE_BINDING_UNIFORM || (binding.access & HEDDLE_ACCESS_WRITE) == 0,
        "a uniform block is described as written");
    const bool pushed = binding.kind == HEDDLE_BINDING_PUSH_CONSTANTS;
    if (!target_.bindings.empty()) {
      const heddle_binding& last = target_.bindings.back();
      probe_.require(last.kind != HEDDLE_BINDING_PUSH_CONSTANTS,
                     "a binding was described after the push constants");
      probe_.require(pushed || std::tie(last.set, last.number, last.element) <
                                   std::tie(binding.set, binding.number, binding.element),
                     "the bindings are not in rising order of set, number and element");
    }
    target_.bindings.push_back(binding);
    deepest_.reset();
    if (pushed) return kinds[binding.kind];
    return spell(kinds[binding.kind], " ", binding.set, ".", binding.number, ", ", binding.element,
                 " of ", binding.array_length);
  }

  std::string add(const heddle_view& block) {
    probe_.require(!target_.bindings.empty(), "a view was described before any binding");
    deepest_ = 0;
    return spell("view '", view(block.block_name), "' '", view(block.instance_name), "' of ",
                 block.size);
  }

  std::string add(const heddle_field& field) {
    probe_.require(deepest_ && field.depth <= *deepest_, "a field has no view or no parent");
    deepest_ = field.depth + (field.kind != HEDDLE_FIELD_NUMBER);
    const std::string start =
        spell(std::string(field.depth, '-'), "'", view(field.name), "' at ", field.offset, ": ");
    switch (field.kind) {
      case HEDDLE_FIELD_STRUCT: return start + "struct";
      case HEDDLE_FIELD_RUNTIME_ARRAY: return spell(start, "any number by ", field.stride);
      case HEDDLE_FIELD_ARRAY:
        return spell(start, field.length, " by ", field.stride,
                     field.flags == HEDDLE_FIELD_SPECIALISED_LENGTH ? ", specialised" : "");
      default:
        probe_.require(field.kind == HEDDLE_FIELD_NUMBER, "a field's kind is unknown");
        return spell(start, "type ", field.scalar, axis(field.rows, "rows", field.row_stride),
                     axis(field.columns, "columns", field.column_stride));
    }
  }

  static std::string axis(std::uint32_t count, const char* name, std::uint32_t stride) {
    return count == 1 ? "" : spell(", ", count, " ", name, " by ", stride);
  }

  static std::string add(const heddle_constant& constant) {
    return spell("constant ", constant.id, " '", view(constant.name), "': type ", constant.scalar,
                 ", ", constant.default_bits);
  }

  const Probe& probe_;
  Translation& target_;
  std::thread::id caller_ = std::this_thread::get_id();
  /// The greatest depth that the next field may have, once there is a view.
  std::optional<std::uint32_t> deepest_;
};

}  // namespace

heddle_translate_request Source::request() const {
  const auto refuse = [](void*, heddle_string, heddle_string, heddle_include_kind,
                         const heddle_sink*, const heddle_sink*, const heddle_sink* error) {
    constexpr std::string_view reason = "there is no such file";
    error->write(error->context, reason.data(), reason.size());
    return heddle_status{HEDDLE_STATUS_COMPILE_FAILED};
  };
  return {.struct_size = sizeof(heddle_translate_request),
          .language = to_abi(language),
          .source_name = to_abi(name),
          .source = {text.data(), text.size()},
          .entry_point = to_abi(entry_point),
          .includer = {.read = refuse}};
}

bool is_shader_language(std::string_view language) {
  return language == "glsl" || language == "hlsl" || language == "spirv";
}

std::optional<Source> Probe::find_source(std::string_view name) {
  const heddle_strings offered = info().languages;
  for (std::uint64_t i = 0; i < offered.count; ++i) {
    const std::string each(view(offered.data[i]));
    if (!language_.empty() && each != language_) continue;
    if (auto text = find_kernel(plan().kernel_folder, name, each)) {
      return Source{spell(name, ".", each), each, std::move(*text),
                    is_shader_language(each) ? "main" : "run"};
    }
  }
  return std::nullopt;
}

Source Probe::source(std::string_view name) {
  std::optional<Source> found = find_source(name);
  if (!found) skip(spell("the suite has no kernel '", name, "' in the device's languages"));
  return std::move(*found);
}

Translation Probe::translate(const heddle_translate_request& request) {
  Translation made;
  Listener listener(*this, made);
  const heddle_description_sink description = listener.sink();
  Sink& module = subject_.new_sink();
  made.reply = call([&](auto* error) {
    return plugin().compiler->translate(device(), &request, &module.abi, &description, error);
  });
  made.module = module.close();
  return made;
}

Compilation Probe::compile(const std::string& module, heddle_compile_request request) {
  if (request.struct_size == 0) request.struct_size = sizeof request;
  // Bytes have no particular alignment.
  const std::string shifted = ' ' + module;
  request.module = {shifted.data() + 1, module.size()};
  Sink& code = subject_.new_sink();
  Reply reply = call([&](auto* error) {
    return plugin().compiler->compile(device(), &request, &code.abi, error);
  });
  return {std::move(reply), code.close()};
}

Compilation Probe::build(const heddle_translate_request& source, heddle_compile_request request) {
  const Translation translation = translate(source);
  if (translation.reply.status != HEDDLE_STATUS_OK) return {translation.reply};
  return compile(translation.module, request);
}

Kernel Probe::load(const Compilation& compilation) {
  require_status("compiling a kernel", compilation.reply);
  Kernel made{.info = {.struct_size = sizeof(heddle_kernel_info)}};
  std::string shifted = ' ' + compilation.code;
  must("loading a kernel", [&](auto* error) {
    return plugin().kernel->load(device(), {shifted.data() + 1, compilation.code.size()},
                                 &made.handle, &made.info, error);
  });
  // An argument is valid during the call only.
  std::ranges::fill(shifted, '\0');
  own(made.handle);
  return made;
}

Kernel Probe::kernel(std::string_view name, heddle_compile_request request) {
  return load(build(source(name).request(), request));
}

Kernel Probe::kernel(std::string_view name) {
  const Source found = source(name);
  const auto [kept, is_new] = subject_.compiled.try_emplace(spell(index_, " ", found.name));
  if (is_new) kept->second = build(found.request());
  require_status("compiling " + found.name, kept->second.reply);
  return load(kept->second);
}

}  // namespace heddle::conformance
