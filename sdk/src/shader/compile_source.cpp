// Source is preprocessed first, so that it can be measured and outlined with its macros expanded,
// and compiled after that.
#include "compile_source.hpp"

#include <algorithm>
#include <deque>
#include <exception>
#include <memory>

#include <shaderc/shaderc.h>

#include "compile_hlsl.hpp"
#include "compiler_log.hpp"
#include "lexer.hpp"
#include "measure_source.hpp"
#include "restore_text.hpp"
#include "source_files.hpp"
#include "workgroup.hpp"

namespace heddle::sdk::shader {
namespace {

/// Never released: that would drop glslang's tables of built-ins, which take 140 ms to build, and
/// another thread may still be compiling when the process exits.
shaderc_compiler_t shared_compiler() {
  static const shaderc_compiler_t compiler = shaderc_compiler_initialize();
  if (compiler == nullptr) throw std::bad_alloc();
  return compiler;
}

class Shaderc {
 public:
  Shaderc(SourceFiles& files, bool is_hlsl) : files_(files) {
    if (!options_) throw std::bad_alloc();
    shaderc_compile_options_set_source_language(
        options_.get(), is_hlsl ? shaderc_source_language_hlsl : shaderc_source_language_glsl);
    shaderc_compile_options_set_target_env(options_.get(), shaderc_target_env_vulkan,
                                           shaderc_env_version_vulkan_1_2);
    shaderc_compile_options_set_generate_debug_info(options_.get());
    shaderc_compile_options_set_suppress_warnings(options_.get());
    shaderc_compile_options_set_auto_bind_uniforms(options_.get(), true);
    shaderc_compile_options_set_include_callbacks(
        options_.get(), on_include, [](void*, shaderc_include_result*) {}, this);
  }

  Shaderc(const Shaderc&) = delete;
  Shaderc& operator=(const Shaderc&) = delete;

  void define(std::string_view name, std::string_view value) {
    shaderc_compile_options_add_macro_definition(options_.get(), name.data(), name.size(),
                                                 value.empty() ? "" : value.data(), value.size());
  }

  /// Puts code before the source without moving its lines. Definitions are Shaderc's only way in.
  void prepend(const std::string& code) { define("HEDDLE_PREAMBLE", '\n' + code); }

  void lift_workgroup_limits() {
    for (const shaderc_limit limit :
         {shaderc_limit_max_compute_work_group_size_x, shaderc_limit_max_compute_work_group_size_y,
          shaderc_limit_max_compute_work_group_size_z}) {
      shaderc_compile_options_set_limit(options_.get(), limit, any_workgroup_size);
    }
  }

  std::string run(decltype(&shaderc_compile_into_spv) step, std::string_view text) {
    files_.rewind();
    const std::string& name = files_.root().path;
    const std::unique_ptr<shaderc_compilation_result, decltype(&shaderc_result_release)> result(
        step(shared_compiler(), text.data(), text.size(), shaderc_compute_shader, name.c_str(),
             "main", options_.get()),
        shaderc_result_release);
    if (failure_) std::rethrow_exception(failure_);
    if (!result) throw std::bad_alloc();
    if (shaderc_result_get_compilation_status(result.get()) != shaderc_compilation_status_success) {
      refuse_source(shaderc_result_get_error_message(result.get()), name, missing_include_);
    }
    return {shaderc_result_get_bytes(result.get()), shaderc_result_get_length(result.get())};
  }

 private:
  /// After one failure every include fails, which ends even a file that includes itself twice.
  static shaderc_include_result* on_include(void* context, const char* name, int type,
                                            const char* from, std::size_t depth) noexcept {
    auto& self = *static_cast<Shaderc*>(context);
    if (self.failure_ || !self.missing_include_.empty()) return &self.refusal_;
    try {
      const IncludedFile& file = self.files_.include(
          name, from,
          type == shaderc_include_type_relative ? HEDDLE_INCLUDE_QUOTED : HEDDLE_INCLUDE_ANGLED,
          depth);
      return &self.includes_.emplace_back(shaderc_include_result{
          file.path.data(), file.path.size(), file.content.data(), file.content.size()});
    } catch (const MissingInclude& missing) {
      self.missing_include_ = missing.what();
    } catch (...) {
      self.failure_ = std::current_exception();
    }
    return &self.refusal_;
  }

  SourceFiles& files_;
  std::unique_ptr<shaderc_compile_options, decltype(&shaderc_compile_options_release)> options_{
      shaderc_compile_options_initialize(), shaderc_compile_options_release};
  std::deque<shaderc_include_result> includes_;
  shaderc_include_result refusal_{"", 0, "", 0};
  std::string missing_include_;
  std::exception_ptr failure_;
};

void check_define(const Pair& define) {
  const std::string_view name = std::string_view(define.key).substr(0, define.key.find('('));
  const std::string line = define.key + ' ' + define.value;
  if (is_identifier(name) && !line.ends_with('\\') &&
      line.find_first_of(std::string_view("\n\r\0", 3)) == std::string::npos) {
    return check_unprocessed(line, "the define " + define.key);
  }
  throw Error(HEDDLE_STATUS_INVALID_ARGUMENT,
              fmt::format("the define '{:.60}' must be an identifier with a value on one line",
                          define.key));
}

[[noreturn]] void refuse_entry_point(const Outline& outline, const TranslateRequest& request) {
  constexpr std::size_t longest_list = 200;
  std::string names;
  for (const auto& [name, declaration] : outline.declarations) {
    if (!declaration.is_function || names.size() > longest_list) continue;
    names += fmt::format("{}'{:.60}'", names.empty() ? "" : ", ", name);
  }
  throw Error(
      HEDDLE_STATUS_COMPILE_FAILED,
      fmt::format("{}: there is no entry point '{}'; the source defines {}", request.source_name,
                  request.entry_point, names.empty() ? "no function" : names));
}

bool any(const std::array<bool, 3>& axes) { return axes[0] || axes[1] || axes[2]; }

/// A size made only of numbers is complete. Otherwise each axis that is not mentioned is open.
std::string open_axes_declaration(const Outline& outline) {
  std::string code;
  if (any(outline.sized_axes) && !any(outline.specialised_axes)) return code;
  for (std::uint32_t axis = 0; axis < 3; ++axis) {
    if (outline.sized_axes[axis] || outline.specialised_axes[axis]) continue;
    code += fmt::format("layout(local_size_{}_id = {}) in;", "xyz"[axis], open_axis_id(axis));
  }
  return code;
}

/// With an entry point of another name, any `main` is renamed and a new one calls the entry point.
Words compile_glsl(Shaderc& shaderc, const IncludedFile& root, const Outline& outline,
                   std::string_view entry_point) {
  if (!outline.reads_size_limit) shaderc.lift_workgroup_limits();
  shaderc.prepend(open_axes_declaration(outline));
  std::string text = root.content;
  if (entry_point != "main") {
    shaderc.define("main", "heddle_other_main");
    text += fmt::format("\n\n#undef main\nvoid main() {{ {}(); }}\n", entry_point);
  }
  return read_words(shaderc.run(shaderc_compile_into_spv, text), root.path);
}

}  // namespace

CompiledSource compile_source(const TranslateRequest& request) {
  const bool is_hlsl = request.language == "hlsl";
  const std::string name(request.source_name);
  SourceFiles files(name, request.source, request.includer);
  Shaderc shaderc(files, is_hlsl);
  for (const Pair& define : request.defines) {
    check_define(define);
    shaderc.define(define.key, define.value);
  }
  const std::string expanded =
      shaderc.run(shaderc_compile_into_preprocessed_text, files.root().content);
  check_preprocessed(expanded, name);

  CompiledSource compiled{.entry_point = std::string(is_hlsl ? request.entry_point : "main"),
                          .outline = outline(expanded)};
  const Outline& source = compiled.outline;
  const auto entry = source.declarations.find(request.entry_point);
  const bool has_entry = entry != source.declarations.end() && entry->second.is_function;
  const bool has_size = any(source.sized_axes) || any(source.specialised_axes) ||
                        (has_entry && entry->second.has_numthreads);
  if (!has_size && !source.graphics_word.empty()) {
    throw Error(HEDDLE_STATUS_UNSUPPORTED,
                fmt::format("{}: not a compute shader: it uses {}", name, source.graphics_word));
  }
  if (!has_entry) {
    // A syntax error can hide a function from the outline, and is then the better message.
    constexpr std::string_view stand_in = "heddle_no_entry";
    const IncludedFile whole{
        name,
        fmt::format("{}\n\nvoid {}() {{}}\n", is_hlsl ? expanded : files.root().content, stand_in)};
    std::ignore = is_hlsl ? compile_hlsl(whole.content, name, std::string(stand_in))
                          : compile_glsl(shaderc, whole, source, stand_in);
    refuse_entry_point(source, request);
  }
  compiled.size_is_open = is_hlsl && !has_size;
  compiled.spirv = is_hlsl ? compile_hlsl(expanded, name, compiled.entry_point)
                           : compile_glsl(shaderc, files.root(), source, request.entry_point);
  compiled.spirv = restore_text(compiled.spirv, files);
  return compiled;
}

}  // namespace heddle::sdk::shader
