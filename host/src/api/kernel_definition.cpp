#include <filesystem>

#include <heddle/kernel_definition.hpp>

#include "api/shared_value.hpp"
#include "system/files.hpp"
#include "system/names.hpp"

namespace heddle {

using detail::edit;

struct KernelDefinition::Data {
  std::string name;
  /// Shared, so that a setter does not copy it.
  std::shared_ptr<const std::string> source;
  std::string language;
  std::string path;
  std::string entry_point = "main";
  TextPairs metadata;
  std::optional<Parameters> parameters;
  /// Shared, so that its address tells the cache which function it is.
  std::shared_ptr<const NativeFunction> native = std::make_shared<NativeFunction>();
  IncludeFunction includes;
};

KernelDefinition::KernelDefinition(std::string name, std::string source, std::string_view language)
    : data_(std::make_shared<Data>(Data{std::move(name),
                                        std::make_shared<std::string>(std::move(source)),
                                        detail::lower_case(language)})) {}

KernelDefinition KernelDefinition::from_file(const std::string& path) {
  constexpr std::size_t limit_mib = 256;
  const std::filesystem::path file(path);
  const std::string extension = detail::lower_case(file.extension().string());
  const std::string_view written_in = extension == ".spv"    ? language::spirv
                                      : extension == ".hlsl" ? language::hlsl
                                      : extension == ".cl"   ? language::opencl
                                                             : language::glsl;
  return KernelDefinition(file.stem().string(), detail::read_file(path, limit_mib), written_in)
      .set_path(path);
}

const std::string& KernelDefinition::name() const noexcept { return data_->name; }
const std::string& KernelDefinition::source() const noexcept { return *data_->source; }
const std::string& KernelDefinition::path() const noexcept { return data_->path; }
const std::string& KernelDefinition::entry_point() const noexcept { return data_->entry_point; }
const std::string& KernelDefinition::language() const noexcept { return data_->language; }
const TextPairs& KernelDefinition::metadata() const noexcept { return data_->metadata; }

std::optional<std::string> KernelDefinition::metadata(std::string_view key) const {
  const std::string* value = detail::find_value(data_->metadata, key);
  return value != nullptr ? std::optional(*value) : std::nullopt;
}

const Parameters* KernelDefinition::declared_parameters() const noexcept {
  return data_->parameters ? &*data_->parameters : nullptr;
}

KernelDefinition& KernelDefinition::set_name(std::string name) {
  edit(data_).name = std::move(name);
  return *this;
}

KernelDefinition& KernelDefinition::set_path(std::string path) {
  edit(data_).path = std::move(path);
  return *this;
}

const IncludeFunction& KernelDefinition::include_function() const noexcept {
  return data_->includes;
}

KernelDefinition& KernelDefinition::set_include_function(IncludeFunction function) {
  edit(data_).includes = std::move(function);
  return *this;
}

KernelDefinition& KernelDefinition::set_entry_point(std::string entry_point) {
  edit(data_).entry_point = std::move(entry_point);
  return *this;
}

KernelDefinition& KernelDefinition::set_language(std::string_view language) {
  edit(data_).language = detail::lower_case(language);
  return *this;
}

KernelDefinition& KernelDefinition::set_metadata(std::string key, std::string value) {
  detail::set_value(edit(data_).metadata, std::move(key), std::move(value));
  return *this;
}

KernelDefinition& KernelDefinition::declare_parameters(Parameters parameters) {
  edit(data_).parameters = std::move(parameters);
  return *this;
}

const NativeFunction& KernelDefinition::native_function() const noexcept { return *data_->native; }

KernelDefinition& KernelDefinition::set_native_function(NativeFunction function) {
  edit(data_).native = std::make_shared<NativeFunction>(std::move(function));
  return *this;
}

}  // namespace heddle
