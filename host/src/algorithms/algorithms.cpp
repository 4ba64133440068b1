// Checks an algorithm's buffers, and gives them to the device's own primitive or to the GLSL.
#include <limits>

#include <fmt/core.h>

#include <heddle/graph.hpp>
#include <heddle/metrics.hpp>

#include "portable.hpp"

namespace heddle::detail {
namespace {

std::vector<Access> slot_accesses(heddle_primitive_kind kind) {
  using enum Access;
  switch (kind) {
    case HEDDLE_PRIMITIVE_COMPACT: return {read, read, write, write};
    case HEDDLE_PRIMITIVE_SORT: return {read_write, read_write, write, write};
    default: return {read, write};
  }
}

KernelRecipe primitive_recipe(const heddle_primitive_request& request) {
  Parameters parameters;
  for (const Access access : slot_accesses(request.kind)) {
    parameters.bindings.push_back(
        {.number = static_cast<std::uint32_t>(parameters.bindings.size()), .access = access});
  }
  KernelDefinition definition(name_of(request),
                              std::string(reinterpret_cast<const char*>(&request), sizeof request),
                              detail::primitive_language);
  return {definition.declare_parameters(std::move(parameters))};
}

Event run_algorithm(const Device& device, heddle_primitive_request request,
                    std::initializer_list<AnyBuffer> buffers) {
  request.struct_size = sizeof request;
  const std::size_t length = buffers.begin()->size();
  if (device.info().has(Feature::primitives)) {
    std::vector<Argument> arguments;
    for (const AnyBuffer& buffer : buffers) arguments.emplace_back(buffer.as({}));
    // The grid only tells the metrics how many elements there are.
    return kernel_for(device, request, 'p', [&] { return primitive_recipe(request); })
        .launch(threads(std::clamp<std::size_t>(length, 1, UINT32_MAX)), arguments);
  }
  for (const AnyBuffer& buffer : buffers) {
    // A kernel counts words, or bytes, in an `int`.
    const std::size_t words = buffer.size_bytes() / (request.item_size % 4 == 0 ? 4 : 1);
    if (words <= INT32_MAX) continue;
    throw Error(ErrorCode::limit_exceeded,
                fmt::format("{} on {}: a buffer of {} bytes is too long", name_of(request),
                            device.id(), buffer.size_bytes()));
  }
  // As a graph, the launches are one batch and have one event.
  return device.runtime()
      .record([&] { run_portable(device, request, {buffers.begin(), buffers.size()}); })
      .launch();
}

void require_length(std::string_view algorithm, std::string_view role, const AnyBuffer& buffer,
                    std::size_t length) {
  if (buffer.size() == length) return;
  throw Error(ErrorCode::invalid_argument,
              fmt::format("{}: the buffer for the {} has {} elements, and must have {}", algorithm,
                          role, buffer.size(), length));
}

void require_apart(std::string_view algorithm, std::string_view roles, const AnyBuffer& first,
                   const AnyBuffer& second) {
  if (!first.overlaps(second)) return;
  throw Error(ErrorCode::invalid_argument, fmt::format("{}: the {} overlap", algorithm, roles));
}

heddle_scalar_type number_of(const AnyBuffer& buffer) {
  return static_cast<heddle_scalar_type>(buffer.element_type().scalar);
}

std::uint32_t item_size_of(const AnyBuffer& buffer) {
  return Scalar(buffer.element_type().size).as<std::uint32_t>();
}

/// The ABI numbers them as the API does.
std::uint32_t code_of(Combiner combiner) { return static_cast<std::uint32_t>(combiner); }

template <class T>
Scalar identity_in(Combiner combiner) {
  using Limits = std::numeric_limits<T>;
  const T most = Limits::has_infinity ? Limits::infinity() : Limits::max();
  const T least = Limits::has_infinity ? -Limits::infinity() : Limits::lowest();
  return std::array{T(0), T(1), most, least}.at(code_of(combiner));
}

}  // namespace

std::string name_of(const heddle_primitive_request& request) {
  constexpr std::array names{"reduce", "scan", "scan", "compact", "sort"};
  return fmt::format("heddle.{}", names.at(request.kind - HEDDLE_PRIMITIVE_REDUCE));
}

Kernel kernel_for(const Device& device, const heddle_primitive_request& request, char part,
                  const std::function<KernelRecipe()>& make) {
  return device.compile_once(fmt::format("heddle.algorithm {} {} {} {} {}", part, request.kind,
                                         request.number, request.combiner, request.item_size),
                             make);
}

Scalar identity_of(Combiner combiner, ScalarType type) {
  switch (type) {
    case ScalarType::int32: return identity_in<std::int32_t>(combiner);
    case ScalarType::uint32: return identity_in<std::uint32_t>(combiner);
    case ScalarType::int64: return identity_in<std::int64_t>(combiner);
    case ScalarType::uint64: return identity_in<std::uint64_t>(combiner);
    case ScalarType::float32: return identity_in<float>(combiner);
    default: return identity_in<double>(combiner);
  }
}

Event reduce(const Device& device, const AnyBuffer& input, const AnyBuffer& result,
             Combiner combiner) {
  require_length("reduce", "result", result, 1);
  return run_algorithm(
      device,
      {.kind = HEDDLE_PRIMITIVE_REDUCE, .number = number_of(input), .combiner = code_of(combiner)},
      {input, result});
}

Scalar reduce(const Device& device, const AnyBuffer& input, Combiner combiner) {
  constexpr std::array names{"sum", "product", "minimum", "maximum"};
  const Runtime runtime = device.runtime();
  const ElementType element = input.element_type();
  const AnyBuffer result = runtime.buffer(element, 1, Contents::undefined);
  PerformanceAnalyser::Run run = runtime.metrics().analyser().start_reduction(
      names.at(code_of(combiner)), input.size(), device.id());
  reduce(device, input, result, combiner);
  std::array<std::byte, sizeof(std::uint64_t)> bits{};
  result.read(std::span(bits).first(element.size));
  run.complete();
  return Scalar::load(element.scalar, bits.data());
}

Event scan(const Device& device, const AnyBuffer& input, const AnyBuffer& output, Combiner combiner,
           bool inclusive) {
  require_length("scan", "output", output, input.size());
  const auto first_byte = [](const AnyBuffer& buffer) { return buffer.as({}).slice(0, 1); };
  if (input.size() != 0 && !first_byte(input).overlaps(first_byte(output))) {
    require_apart("scan", "input and the output partly", input, output);
  }
  const heddle_primitive_kind kind =
      inclusive ? HEDDLE_PRIMITIVE_INCLUSIVE_SCAN : HEDDLE_PRIMITIVE_EXCLUSIVE_SCAN;
  return run_algorithm(device,
                       {.kind = kind, .number = number_of(input), .combiner = code_of(combiner)},
                       {input, output});
}

Event compact(const Device& device, const AnyBuffer& input, const AnyBuffer& flags,
              const AnyBuffer& output, const AnyBuffer& count) {
  require_length("copy_if", "count", count, 1);
  require_apart("copy_if", "input and the output", input, output);
  require_apart("copy_if", "input and the count", input, count);
  require_apart("copy_if", "output and the count", output, count);
  return run_algorithm(device, {.kind = HEDDLE_PRIMITIVE_COMPACT, .item_size = item_size_of(input)},
                       {input, flags, output, count});
}

Event sort(const Device& device, const AnyBuffer& keys, const AnyBuffer* values) {
  if (values != nullptr) require_length("sort", "values", *values, keys.size());
  const auto spare = [runtime = device.runtime()](const AnyBuffer& like) {
    return runtime.buffer(like.element_type(), like.size(), Contents::undefined);
  };
  const AnyBuffer items = values != nullptr ? *values : AnyBuffer();
  require_apart("sort", "keys and the values", keys, items);
  return run_algorithm(device,
                       {.kind = HEDDLE_PRIMITIVE_SORT,
                        .number = number_of(keys),
                        .item_size = values != nullptr ? item_size_of(items) : 0},
                       {keys, items, spare(keys), spare(items)});
}

}  // namespace heddle::detail
