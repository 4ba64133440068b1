#include "cli/kernel_arguments.hpp"

#include <algorithm>

#include "cli/data/file.hpp"
#include "cli/data/pack.hpp"
#include "cli/data/unpack.hpp"
#include "cli/data/views.hpp"

namespace heddle::cli {
namespace {

std::string subject(const std::string& name) { return fmt::format("--arg {}", name); }

/// The name is part of it so that two random buffers differ, whatever the order of the flags.
std::string seed_for(const GivenArgument& argument, const Options& options) {
  return argument.name + '=' + options.seed.value_or("0");
}

Bytes packed(const GivenArgument& argument, const Layout& layout, const Options& options) {
  const std::uint64_t size = packed_size(argument.data, layout);
  check_fits_in_memory(size);
  Bytes bytes(size);
  pack(argument.data, layout, seed_for(argument, options), bytes);
  return bytes;
}

/// Null for any other parameter. "constant:ID" is for SPIR-V whose names have been stripped.
const Constant* find_constant(const Parameters& parameters, const std::string& name) {
  for (const Constant& constant : parameters.constants) {
    if (name == fmt::format("constant:{}", constant.id)) return &constant;
  }
  return parameters.at(name).constant;
}

Scalar constant_value(const GivenArgument& argument, const Constant& constant,
                      const Options& options) {
  const Field field{.scalar = constant.default_value.type()};
  const Bytes bytes = packed(argument, Layout({&field, 1}), options);
  if (bytes.size() != size_of(field.scalar)) throw UsageError("it takes one number");
  return Scalar::load(field.scalar, bytes.data());
}

/// For a push-constant block, or a member of that or of a uniform block.
Value immediate_value(const GivenArgument& argument, const Parameter& parameter,
                      const Options& options) {
  std::vector<Field> fields = view_to_fill(parameter, argument.data).members;
  if (parameter.member) {
    fields = {*parameter.member};
    fields.front().offset = 0;
  }
  const Layout layout(fields);
  const Bytes bytes = packed(argument, layout, options);
  if (!parameter.view || is_verbatim(argument.data, layout)) return Value::from_bytes(bytes);
  return unpack_numbers(layout, bytes);
}

bool takes_buffer(const Parameter& parameter) {
  return !parameter.member && parameter.binding->kind != Binding::Kind::push_constants;
}

void fill(const GivenBuffer& given, const Options& options) {
  // A new buffer is zeros already, and takes no memory until it is touched.
  if (is_all_zeros(given.argument->data)) return;
  check_fits_in_memory(given.buffer.size());
  const Mapping<std::byte> mapping = given.buffer.map();
  pack(given.argument->data, Layout(given.parameter.view->members),
       seed_for(*given.argument, options), {mapping.data(), mapping.size()});
}

}  // namespace

std::vector<GivenArgument> read_arguments(const Options& options) {
  std::vector<GivenArgument> arguments;
  for (const std::string& text : options.arguments) {
    const auto assignment = split_assignment("--arg", text);
    const std::string& name = assignment.first;
    if (std::ranges::find(arguments, name, &GivenArgument::name) != arguments.end()) {
      throw UsageError("{} is given twice", subject(name));
    }
    arguments.push_back(
        {name, concerning(subject(name), [&] { return parse_value(assignment.second); })});
  }
  return arguments;
}

Kernel compile_with_constants(const Device& device, const KernelDefinition& definition,
                              KernelConfiguration& configuration,
                              std::vector<GivenArgument>& arguments, const Options& options) {
  if (!arguments.empty()) {
    const Parameters parameters = device.reflect(definition, configuration);
    std::erase_if(arguments, [&](const GivenArgument& argument) {
      const Constant* constant = find_constant(parameters, argument.name);
      if (!constant) return false;
      configuration.set_constant(constant->id, concerning(subject(argument.name), [&] {
                                   return constant_value(argument, *constant, options);
                                 }));
      return true;
    });
  }
  return device.compile(definition, configuration);
}

BoundKernel bind_arguments(const Runtime& runtime, const Kernel& kernel,
                           const std::vector<GivenArgument>& arguments, const Options& options) {
  BoundKernel bound;
  std::vector<Argument> values;
  for (const GivenArgument& argument : arguments) {
    Parameter parameter = kernel.parameters().at(argument.name);
    values.emplace_back(
        argument.name, concerning(subject(argument.name), [&]() -> Value {
          if (!takes_buffer(parameter)) return immediate_value(argument, parameter, options);
          parameter.view = &view_to_fill(parameter, argument.data);
          const std::uint64_t size = packed_size(argument.data, Layout(parameter.view->members));
          bound.buffers.push_back({parameter, &argument, runtime.buffer<std::byte>(size)});
          return bound.buffers.back().buffer;
        }));
    if (!takes_buffer(parameter)) bound.values.push_back(values.back());
  }
  // Binding checks the device's limits, so it comes before the work of filling.
  bound.kernel = kernel.bind(values);
  for (const GivenBuffer& given : bound.buffers) {
    concerning(subject(given.argument->name), [&] { fill(given, options); });
  }
  return bound;
}

}  // namespace heddle::cli
