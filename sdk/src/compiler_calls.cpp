#include "boundary.hpp"

namespace heddle::sdk::detail {
namespace {

/// A sink that collects text. The host calls it, so it must hold back its own failure.
class Collector {
 public:
  Collector() = default;
  Collector(const Collector&) = delete;
  Collector& operator=(const Collector&) = delete;

  [[nodiscard]] const heddle_sink* sink() const { return &sink_; }

  [[nodiscard]] std::string take() {
    if (out_of_memory_) throw std::bad_alloc();
    return std::move(text_);
  }

 private:
  static void write(void* context, const void* data, std::uint64_t size) noexcept {
    auto& self = *static_cast<Collector*>(context);
    try {
      self.text_ += std::string_view(static_cast<const char*>(data), size);
    } catch (const std::exception&) {
      self.out_of_memory_ = true;
    }
  }

  heddle_sink sink_{this, write};
  std::string text_;
  bool out_of_memory_ = false;
};

Includer wrap_includer(heddle_includer includer) {
  return [includer](std::string_view name, std::string_view from, heddle_include_kind kind) {
    if (includer.read == nullptr) {
      throw Error(HEDDLE_STATUS_UNSUPPORTED, "the host cannot read included files");
    }
    Collector path;
    Collector content;
    Collector reason;
    const heddle_status status = includer.read(includer.context, to_abi(name), to_abi(from), kind,
                                               path.sink(), content.sink(), reason.sink());
    if (status != HEDDLE_STATUS_OK) throw Error(status, reason.take());
    return IncludedFile{path.take(), content.take()};
  };
}

/// Calls one of a description sink's functions, unless the host's struct ends before it.
template <class Item>
void send(void* context, void (*add)(void*, const Item*), Item item) {
  item.struct_size = sizeof item;
  if (add != nullptr) add(context, &item);
}

void send_fields(const heddle_description_sink& sink, const std::vector<Field>& fields,
                 std::uint32_t depth) {
  for (const Field& field : fields) {
    send(sink.context, sink.add_field,
         {.flags = field.specialised_length ? std::uint32_t{HEDDLE_FIELD_SPECIALISED_LENGTH} : 0,
          .name = to_abi(field.name),
          .kind = field.kind,
          .depth = depth,
          .offset = field.offset,
          .length = field.length,
          .stride = field.stride,
          .scalar = field.scalar,
          .rows = field.rows,
          .columns = field.columns,
          .row_stride = field.row_stride,
          .column_stride = field.column_stride});
    send_fields(sink, field.children, depth + 1);
  }
}

void send_description(const heddle_description_sink& sink, const Description& description) {
  if (sink.begin != nullptr) sink.begin(sink.context);
  for (const Binding& binding : description.bindings) {
    send(sink.context, sink.add_binding,
         {.kind = binding.kind,
          .set = binding.set,
          .number = binding.number,
          .element = binding.element,
          .array_length = binding.array_length,
          .access = binding.access});
    for (const View& view : binding.views) {
      send(sink.context, sink.add_view,
           {.block_name = to_abi(view.block_name),
            .instance_name = to_abi(view.instance_name),
            .size = view.size});
      send_fields(sink, view.members, 0);
    }
  }
  for (const Constant& constant : description.constants) {
    send(sink.context, sink.add_constant,
         {.id = constant.id,
          .name = to_abi(constant.name),
          .scalar = constant.scalar,
          .default_bits = constant.default_bits});
  }
}

heddle_status translate(heddle_device* device, const heddle_translate_request* source,
                        const heddle_sink* module, const heddle_description_sink* description,
                        const heddle_sink* error) {
  return guard(error, [&] {
    const auto request = read_request(source);
    TranslateRequest wrapped{
        .language = from_abi(request.language),
        .source_name = from_abi(request.source_name),
        .source = {static_cast<const char*>(request.source.data), request.source.size},
        .defines = from_abi(request.defines),
        .metadata = from_abi(request.metadata),
        .includer = wrap_includer(request.includer)};
    if (request.entry_point.size != 0) wrapped.entry_point = from_abi(request.entry_point);

    const Translation translation = from_abi(device)->translate(wrapped);
    module->write(module->context, translation.module.data(), translation.module.size());
    if (translation.description) {
      send_description(read_growable(description), *translation.description);
    }
  });
}

heddle_status compile(heddle_device* device, const heddle_compile_request* source,
                      const heddle_sink* code, const heddle_sink* error) {
  return guard(error, [&] {
    const Bytes compiled = from_abi(device)->compile(read_compile_request(source));
    code->write(code->context, compiled.data(), compiled.size());
  });
}

}  // namespace

CompileRequest read_compile_request(const heddle_compile_request* source) {
  const auto request = read_request(
      source, HEDDLE_COMPILE_UNCHECKED_BOUNDS | HEDDLE_COMPILE_CHECK | HEDDLE_COMPILE_CHECK_NAN);
  if (request.optimisation > HEDDLE_OPTIMISE_SIZE) {
    refuse_unknown("optimisation level", request.optimisation);
  }
  CompileRequest wrapped{.module = from_abi(request.module),
                         .constants = {request.constants, request.constant_count},
                         .check_bounds = (request.flags & HEDDLE_COMPILE_UNCHECKED_BOUNDS) == 0,
                         .options = from_abi(request.options)};
  if (const Dim3 block = from_abi(request.block); block != Dim3{}) {
    if (std::ranges::count(block, 0U) != 0) {
      throw Error(HEDDLE_STATUS_INVALID_ARGUMENT, "each axis of a block must be above 0");
    }
    wrapped.block = block;
  }
  if ((request.flags & HEDDLE_COMPILE_CHECK) != 0) {
    wrapped.check = (request.flags & HEDDLE_COMPILE_CHECK_NAN) != 0 ? Check::with_nan : Check::on;
    wrapped.check_bounds = true;
  }
  if (request.subgroup_size != 0) wrapped.subgroup_size = request.subgroup_size;
  if (request.optimisation != HEDDLE_OPTIMISE_DEFAULT) wrapped.optimisation = request.optimisation;
  return wrapped;
}

constinit const heddle_compiler_calls compiler_calls = {
    .struct_size = sizeof(heddle_compiler_calls), .translate = translate, .compile = compile};

}  // namespace heddle::sdk::detail
