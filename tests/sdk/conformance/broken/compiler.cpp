// Faults of translating, describing, compiling and loading.
#include <atomic>
#include <string>

#include "fault.hpp"

namespace broken {
namespace {

/// A change to the source stands for a compiler that gets it wrong.
constexpr struct {
  std::string_view fault, right, wrong;
} mistranslations[] = {
    {"dispatch.shared_memory", "shared uint tile[8]", "uint tile[8] = {0, 0, 0, 0, 0, 0, 0, 0}"},
    {"feature.float64:result", "data[0] * data[1]", "float(data[0]) * float(data[1])"},
    {"meaning.floats", "tanh(c)", "(exp(2 * c) - 1) / (exp(2 * c) + 1)"},
    {"meaning.floats:fused", "a * b + c", "float(double(a) * b + c)"}};

std::atomic<heddle_device*> last_to_compile = nullptr;

heddle_status read_include(void* context, heddle_string name, heddle_string from,
                           heddle_include_kind kind, const heddle_sink* path,
                           const heddle_sink* content, const heddle_sink* error) {
  const auto& host = *static_cast<const heddle_includer*>(context);
  if (breaks("translate.includes")) kind = HEDDLE_INCLUDE_QUOTED;
  if (breaks("translate.opens_no_file") && view(name) == "/dev/null") {
    path->write(path->context, name.data, name.size);
    return HEDDLE_STATUS_OK;
  }
  return host.read(host.context, name, from, kind, path, content, error);
}

thread_local const heddle_description_sink* listener = nullptr;

void add_binding(void* context, const heddle_binding* given) {
  heddle_binding binding = *given;
  if (breaks("description.bindings")) binding.access &= HEDDLE_ACCESS_READ;
  if (breaks("description.bindings:order")) binding.number = 9 - binding.number;
  listener->add_binding(context, &binding);
}

void add_field(void* context, const heddle_field* given) {
  heddle_field field = *given;
  if (breaks("description.layout")) std::swap(field.row_stride, field.column_stride);
  listener->add_field(context, &field);
}

heddle_status translate(heddle_device* device, const heddle_translate_request* given,
                        const heddle_sink* module, const heddle_description_sink* description,
                        const heddle_sink* error) {
  auto request = copy_of<heddle_translate_request>(given);
  std::string source(static_cast<const char*>(request.source.data), request.source.size);
  for (const auto& [name, right, wrong] : mistranslations) {
    if (breaks(name)) source.replace(source.find(right), right.size(), wrong);
  }
  request.source = {source.data(), source.size()};
  heddle_includer includer = request.includer;
  if (includer.read != nullptr) request.includer = {&includer, read_include};
  listener = description;
  heddle_description_sink sink = *description;
  sink.add_binding = add_binding;
  sink.add_field = add_field;

  // Such as "feature.int8", for the kernel int8.
  const std::string name(view(request.source_name));
  const std::string feature = "feature." + name.substr(0, name.find('.'));
  if (breaks(feature) || breaks(feature + ":unnamed")) return refuse(error, name + ": it cannot");
  if (breaks("abi.strings")) request.entry_point = lend(request.entry_point.data);
  if (breaks("translate.entry_point")) request.entry_point = {};
  if (breaks("translate.default_entry_point") && request.entry_point.size == 0) {
    return refuse(error);
  }
  if (breaks("translate.defines")) request.defines.count = 1;
  if (breaks("translate.errors")) request.source_name = lend("<source>");
  if (breaks("translate.byte_order_mark") && source.starts_with('\xEF')) return refuse(error);
  if (breaks("description.no_parameters") && name.starts_with("idle")) sink.begin = [](void*) {};
  return sound().compiler->translate(device, &request, module, &sink, error);
}

heddle_status compile(heddle_device* device, const heddle_compile_request* given,
                      const heddle_sink* code, const heddle_sink* error) {
  auto request = copy_of<heddle_compile_request>(given);
  last_to_compile = device;
  if (breaks("compile.unknown_keys") && request.options.count > 0) return refuse(error);
  if (breaks("compile.optimisation") && request.optimisation == HEDDLE_OPTIMISE_O1) {
    return refuse(error);
  }
  if (breaks("compile.constants")) request.constant_count = 0;
  if (breaks("compile.block")) request.block[2] = 1;
  if (breaks("compile.wrong_block")) std::ranges::fill(request.block, 0);
  if (breaks("compile.subgroup_size")) request.subgroup_size = 0;
  if (breaks("reports.nan")) request.flags |= HEDDLE_COMPILE_CHECK_NAN;
  const heddle_status status = sound().compiler->compile(device, &request, code, error);
  const bool renamed = breaks("meaning.limits") && status == HEDDLE_STATUS_LIMIT_EXCEEDED;
  return renamed ? heddle_status{HEDDLE_STATUS_COMPILE_FAILED} : status;
}

heddle_status load_kernel(heddle_device* device, heddle_bytes code, heddle_kernel** kernel,
                          heddle_kernel_info* info, const heddle_sink* error) {
  if (breaks("compile.portable_bytes") && device != last_to_compile) return refuse(error);
  const heddle_status status = sound().kernel->load(device, code, kernel, info, error);
  if (breaks("kernel.info")) info->shared_memory_size = 0;
  static const heddle_pair note{lend("note"), lend("somewhere: a slow loop")};
  if (breaks("kernel.info:note")) info->plan = {&note, 1};
  return status;
}

void destroy_kernel(heddle_kernel* kernel) { sound().kernel->destroy(kernel); }

}  // namespace

const heddle_compiler_calls compiler_calls{sizeof compiler_calls, 0, translate, compile};
const heddle_kernel_calls kernel_calls{sizeof kernel_calls, 0, load_kernel, destroy_kernel};

}  // namespace broken
