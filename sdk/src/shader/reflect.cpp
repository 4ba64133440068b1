#include "reflect.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <tuple>

#include <spirv_cross/spirv_cross.hpp>

#include "access.hpp"
#include "limits.hpp"
#include "workgroup.hpp"

namespace heddle::sdk::shader {
namespace {

heddle_scalar_type scalar_type(const Module& module, const Node& type) {
  if (type.opcode() == spv::OpTypeBool) return HEDDLE_SCALAR_BOOL;
  // Both runs of the enumeration rise by width, and the integers' has the signed type first.
  const auto doublings = static_cast<std::uint32_t>(std::countr_zero(type[1] / 8));
  if (type.opcode() == spv::OpTypeFloat) return HEDDLE_SCALAR_FLOAT16 + doublings - 1;
  if (type.opcode() == spv::OpTypeInt) {
    return HEDDLE_SCALAR_INT8 + 2 * doublings + (type[2] != 0 ? 0 : 1);
  }
  module.invalid("a block holds something other than numbers");
}

/// Builds the tree of a block's members.
class ViewBuilder {
 public:
  ViewBuilder(const Module& module, const Module& folded)
      : module_(module),
        folded_(folded),
        // The declarations are all that it needs.
        reflection_(folded.words().data(),
                    folded.code().front().words().data() - folded.words().data()) {}

  View view_of(const Node& variable) {
    const Id block = block_type(module_, variable).result;
    View view{.block_name = reflection_.get_name(block),
              .instance_name = reflection_.get_name(variable.result)};
    view.size = add_members(block, view.members);
    // An HLSL buffer has one name. glslang invents its member's, and shares its type between
    // buffers, under the name of the first.
    if (view.members.size() == 1 && view.members[0].name.starts_with('@')) {
      view.block_name = view.members[0].name = view.instance_name;
    }
    return view;
  }

 private:
  struct MatrixLayout {
    std::uint32_t stride = 0;
    bool row_major = false;
  };

  /// Gives where the last member ends.
  std::uint64_t add_members(Id id, std::vector<Field>& fields) {
    const spirv_cross::SPIRType& type = reflection_.get_type(id);
    std::uint64_t end = 0;
    for (std::uint32_t index = 0; index < type.member_types.size(); ++index) {
      Field& field = fields.emplace_back();
      field.name = reflection_.get_member_name(id, index);
      field.offset = reflection_.get_member_decoration(id, index, spv::DecorationOffset);
      const MatrixLayout matrix{
          folded_.member_decoration(id, index, spv::DecorationMatrixStride).value_or(0),
          reflection_.has_member_decoration(id, index, spv::DecorationRowMajor)};
      const std::uint64_t size = describe(type.member_types[index], matrix, field);
      end = std::max(end, saturating_add(field.offset, size));
    }
    return end;
  }

  /// Gives the field's size.
  std::uint64_t describe(Id id, MatrixLayout matrix, Field& field) {
    limits::description_size.check(++field_count_, module_.source_name());
    const Node& node = module_.definition(id);
    if (node.opcode() == spv::OpTypeStruct) {
      field.kind = HEDDLE_FIELD_STRUCT;
      return add_members(id, field.children);
    }
    if (!is_array(node)) return describe_number(id, matrix, field);

    field.kind = HEDDLE_FIELD_RUNTIME_ARRAY;
    field.stride = reflection_.get_decoration(id, spv::DecorationArrayStride);
    describe(node[1], matrix, field.children.emplace_back());
    if (node.opcode() == spv::OpTypeArray) {
      field.kind = HEDDLE_FIELD_ARRAY;
      field.length = folded_.count(node[2]);
      field.specialised_length = is_specialisation(module_.definition(node[2]));
    }
    return saturating_multiply(field.length, field.stride);
  }

  std::uint64_t describe_number(Id id, MatrixLayout matrix, Field& field) const {
    const spirv_cross::SPIRType& type = reflection_.get_type(id);
    const Node* scalar = &module_.definition(id);
    while (scalar->opcode() == spv::OpTypeMatrix || scalar->opcode() == spv::OpTypeVector) {
      scalar = &module_.definition((*scalar)[1]);
    }
    field.scalar = scalar_type(module_, *scalar);
    field.rows = type.vecsize;
    field.columns = type.columns;
    const std::uint32_t width = std::max(type.width / 8, 1U);
    if (type.columns == 1) matrix = {.stride = width * type.vecsize};
    field.row_stride = matrix.row_major ? matrix.stride : width;
    field.column_stride = matrix.row_major ? width : matrix.stride;
    return std::uint64_t{matrix.stride} * (matrix.row_major ? field.rows : field.columns);
  }

  const Module& module_;
  const Module& folded_;
  spirv_cross::Compiler reflection_;
  std::uint64_t field_count_ = 0;
};

}  // namespace

const Node& block_type(const Module& module, const Node& variable) {
  const Node& type = module.pointee(variable);
  const Node& block = is_array(type) ? module.definition(type[1]) : type;
  if (block.opcode() != spv::OpTypeStruct) module.invalid("a buffer is not a block");
  return block;
}

heddle_binding_kind binding_kind(const Module& module, const Node& variable) {
  if (!is_buffer(variable)) return HEDDLE_BINDING_PUSH_CONSTANTS;
  const bool is_storage =
      is_variable(variable, spv::StorageClassStorageBuffer) ||
      module.decoration(block_type(module, variable).result, spv::DecorationBufferBlock);
  return is_storage ? HEDDLE_BINDING_STORAGE : HEDDLE_BINDING_UNIFORM;
}

std::vector<Constant> describe_constants(const Module& module) {
  std::map<std::uint32_t, Constant> by_id;
  for (const Node& node : module.declarations()) {
    const auto id = module.decoration(node.result, spv::DecorationSpecId);
    if (!id || !is_specialisation(node)) continue;
    Constant& constant = by_id[*id];
    if (!constant.name.empty()) continue;
    constant = {.id = *id,
                .name = std::string(module.name(node.result)),
                .scalar = scalar_type(module, module.definition(node.type)),
                .default_bits = module.bits(node.result)};
  }
  const auto axes = axis_constants(module);
  for (std::uint32_t axis = 0; axis < axes.size(); ++axis) {
    if (axes[axis] && by_id[*axes[axis]].name.empty()) {
      by_id[*axes[axis]].name = fmt::format("local_size_{}", "xyz"[axis]);
    }
    by_id.erase(open_axis_id(axis));
  }
  std::vector<Constant> constants;
  for (auto& [id, constant] : by_id) constants.push_back(std::move(constant));
  return constants;
}

std::vector<Binding> describe_bindings(const Module& module, const Module& folded) try {
  const Accesses accesses(module);
  ViewBuilder views(module, folded);
  // The elements at each set and number, with push constants last.
  std::map<std::tuple<bool, std::uint32_t, std::uint32_t>, std::vector<Binding>> places;
  std::uint64_t block_count = 0;
  for (const Node& node : module.declarations()) {
    if (!is_buffer(node) && !is_variable(node, spv::StorageClassPushConstant)) continue;
    const Binding place{
        .kind = binding_kind(module, node),
        .set = module.decoration(node.result, spv::DecorationDescriptorSet).value_or(0),
        .number = module.decoration(node.result, spv::DecorationBinding).value_or(0)};
    const Node& type = module.pointee(node);
    const std::uint64_t length = is_array(type) ? folded.count(type[2]) : 1;
    block_count = saturating_add(block_count, length);
    limits::binding_count.check(block_count, module.source_name());

    auto& elements = places[{!is_buffer(node), place.set, place.number}];
    elements.resize(std::max<std::size_t>(elements.size(), length), place);
    const auto access = accesses.of(node.result, length);
    for (std::uint32_t element = 0; element < length; ++element) {
      Binding& binding = elements[element];
      binding.element = element;
      binding.access |= access[element];
      binding.array_length |= is_array(type) ? 1 : 0;
      binding.views.push_back(views.view_of(node));
    }
  }
  std::vector<Binding> bindings;
  for (auto& [place, elements] : places) {
    for (Binding& binding : elements) {
      if (binding.array_length != 0) binding.array_length = elements.size();
      bindings.push_back(std::move(binding));
    }
  }
  return bindings;
} catch (const spirv_cross::CompilerError& failure) {
  module.invalid(failure.what());
}

}  // namespace heddle::sdk::shader
