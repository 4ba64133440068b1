#include "kernels/description.hpp"

#include <tuple>

#include "plugins/boundary.hpp"

namespace heddle::detail {
namespace {

void require(bool condition, const char* fault) {
  if (condition) return;
  throw Error(ErrorCode::internal, std::string("the plugin's description has ") + fault);
}

/// The API's enumerations count as the ABI's do.
template <class Enumeration>
Enumeration checked_enumerator(std::uint32_t value, Enumeration last) {
  require(value <= static_cast<std::uint32_t>(last), "a kind or type that this host does not know");
  return static_cast<Enumeration>(value);
}

static_assert(static_cast<int>(ScalarType::float64) == HEDDLE_SCALAR_FLOAT64);
static_assert(static_cast<int>(Binding::Kind::push_constants) == HEDDLE_BINDING_PUSH_CONSTANTS);
static_assert(static_cast<int>(Field::Kind::runtime_array) == HEDDLE_FIELD_RUNTIME_ARRAY);
static_assert(static_cast<int>(Access::write) == HEDDLE_ACCESS_WRITE);

bool well_formed(const Field& field) {
  if (field.kind == Field::Kind::number) {
    return field.scalar != ScalarType::none && field.rows != 0 && field.columns != 0;
  }
  return (field.kind == Field::Kind::structure || field.children.size() == 1) &&
         std::ranges::all_of(field.children, well_formed);
}

}  // namespace

DescriptionSink::DescriptionSink()
    : sink_{.struct_size = sizeof sink_,
            .context = this,
            .begin = [](void* self) { static_cast<DescriptionSink*>(self)->begun_ = true; },
            .add_binding = receive<heddle_binding>,
            .add_view = receive<heddle_view>,
            .add_field = receive<heddle_field>,
            .add_constant = receive<heddle_constant>} {}

template <class Item>
void DescriptionSink::receive(void* context, const Item* item) noexcept {
  auto& self = *static_cast<DescriptionSink*>(context);
  try {
    if (!self.failure_) self.add(read_growable(item));
  } catch (...) {
    self.failure_ = std::current_exception();
  }
}

std::optional<Parameters> DescriptionSink::take() {
  if (failure_) std::rethrow_exception(failure_);
  if (!begun_) return std::nullopt;
  return std::move(parameters_);
}

void DescriptionSink::add(const heddle_binding& binding) {
  parameters_.bindings.push_back(
      {.kind = checked_enumerator(binding.kind, Binding::Kind::push_constants),
       .set = binding.set,
       .number = binding.number,
       .element = binding.element,
       .array_length = binding.array_length,
       .access = checked_enumerator(binding.access, Access::read_write)});
}

void DescriptionSink::add(const heddle_view& view) {
  require(!parameters_.bindings.empty(), "a view before any binding");
  parameters_.bindings.back().views.push_back(
      {from_abi(view.block_name), from_abi(view.instance_name), view.size});
}

void DescriptionSink::add(const heddle_field& field) {
  require(!parameters_.bindings.empty() && !parameters_.bindings.back().views.empty(),
          "a field before any view");
  std::vector<Field>* siblings = &parameters_.bindings.back().views.back().members;
  for (std::uint32_t depth = 0; depth < field.depth; ++depth) {
    require(!siblings->empty(), "a field with no parent");
    siblings = &siblings->back().children;
  }
  siblings->push_back({.name = from_abi(field.name),
                       .kind = checked_enumerator(field.kind, Field::Kind::runtime_array),
                       .offset = field.offset,
                       .length = field.length,
                       .stride = field.stride,
                       .specialised_length = (field.flags & HEDDLE_FIELD_SPECIALISED_LENGTH) != 0,
                       .scalar = checked_enumerator(field.scalar, ScalarType::float64),
                       .rows = field.rows,
                       .columns = field.columns,
                       .row_stride = field.row_stride,
                       .column_stride = field.column_stride});
}

void DescriptionSink::add(const heddle_constant& constant) {
  const ScalarType type = checked_enumerator(constant.scalar, ScalarType::float64);
  parameters_.constants.push_back(
      {constant.id, from_abi(constant.name), Scalar::load(type, &constant.default_bits)});
}

void check_parameters(const Parameters& parameters) {
  const auto place = [](const Binding& binding) {
    if (binding.kind == Binding::Kind::push_constants) return std::tuple(true, 0U, 0U, 0U);
    return std::tuple(false, binding.set, binding.number, binding.element);
  };
  if (std::ranges::adjacent_find(parameters.bindings, std::greater_equal(), place) !=
      parameters.bindings.end()) {
    throw Error(ErrorCode::invalid_argument,
                "the kernel's bindings must be in rising order of set, number and element, with at "
                "most one block of push constants last");
  }
  for (const Binding& binding : parameters.bindings) {
    for (const View& view : binding.views) {
      if (std::ranges::all_of(view.members, well_formed)) continue;
      throw Error(ErrorCode::invalid_argument,
                  "the parameter '" + binding.name() +
                      "' has a number with no type or an array with no element");
    }
  }
}

}  // namespace heddle::detail
