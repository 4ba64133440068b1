#include "compiler/launch_block.hpp"

#include <set>

#include <spirv/unified1/GLSL.std.450.h>

#include "compiler/pointers.hpp"

namespace heddle::vulkan {
namespace {

/// Each built-in that depends on the part becomes a private variable, set on entry.
class LaunchBlockPass {
 public:
  explicit LaunchBlockPass(const Program& program) : program_(program), editor_(program.spirv) {
    declare_block();
    for (const Instruction instruction : editor_.instructions()) {
      if (instruction.opcode() == spv::OpVariable) replace_built_in(instruction);
    }
  }

  Words run() {
    return editor_.rewrite([this](Instruction instruction) { return replace(instruction); });
  }

 private:
  struct BuiltIn {
    std::uint32_t kind;
    Id type;
    /// The new input variable that has the driver's value.
    Id input;
  };

  static bool depends_on_part(std::uint32_t built_in) {
    return built_in == spv::BuiltInWorkgroupId || built_in == spv::BuiltInGlobalInvocationId ||
           built_in == spv::BuiltInNumWorkgroups;
  }

  void declare_block() {
    const Id row = editor_.type(spv::OpTypeVector, {editor_.uint_type(), 4});
    const Id length = editor_.uint_constant(LaunchBlock::word_count(program_.slot_count) / 4);
    const Id rows = editor_.new_id();
    const Id block = editor_.new_id();
    editor_.declare(spv::OpTypeArray, {rows, row, length});
    editor_.declare(spv::OpTypeStruct, {block, rows});
    const Id pointer = editor_.type(spv::OpTypePointer, {spv::StorageClassUniform, block});
    block_ = editor_.new_id();
    editor_.declare(spv::OpVariable, {pointer, block_, spv::StorageClassUniform});
    editor_.emit(spv::OpDecorate, {rows, spv::DecorationArrayStride, 16});
    editor_.emit(spv::OpDecorate, {block, spv::DecorationBlock});
    editor_.emit(spv::OpMemberDecorate, {block, 0, spv::DecorationOffset, 0});
    editor_.emit(spv::OpDecorate, {block_, spv::DecorationDescriptorSet, 0});
    editor_.emit(spv::OpDecorate, {block_, spv::DecorationBinding,
                                   static_cast<std::uint32_t>(program_.bindings.size())});
  }

  void replace_built_in(Instruction variable) {
    const auto kind = editor_.decoration(variable[1], spv::DecorationBuiltIn);
    if (!kind || !depends_on_part(*kind)) return;
    const BuiltIn built_in{*kind, editor_.definition(variable[0])[2], editor_.new_id()};
    editor_.declare(spv::OpVariable, {variable[0], built_in.input, spv::StorageClassInput});
    editor_.declare(spv::OpVariable,
                    {private_pointer(variable[0]), variable[1], spv::StorageClassPrivate});
    editor_.emit(spv::OpDecorate, {built_in.input, spv::DecorationBuiltIn, *kind});
    built_ins_.emplace(variable[1], built_in);
    private_pointers_.insert(variable[1]);
  }

  Id private_pointer(Id input_pointer) {
    return editor_.type(spv::OpTypePointer,
                        {spv::StorageClassPrivate, editor_.definition(input_pointer)[2]});
  }

  bool replace(Instruction instruction) {
    const spv::Op opcode = instruction.opcode();
    // Nothing may come between a function's first label and its variables.
    if (at_entry_ && opcode != spv::OpLabel && opcode != spv::OpVariable && opcode != spv::OpLine &&
        opcode != spv::OpNoLine) {
      at_entry_ = false;
      set_built_ins();
    }
    if (derives_pointer(opcode) && private_pointers_.contains(instruction[2])) {
      private_pointers_.insert(instruction[1]);
      editor_.emit_with(instruction, 0, private_pointer(instruction[0]));
      return true;
    }
    switch (opcode) {
      case spv::OpEntryPoint: emit_entry_point(instruction); return true;
      case spv::OpDecorate: return built_ins_.contains(instruction[0]);
      case spv::OpMemberDecorate:
        if (instruction[2] == spv::DecorationBuiltIn && depends_on_part(instruction[3])) {
          throw sdk::Error(HEDDLE_STATUS_UNSUPPORTED,
                           "a kernel that declares its ids in a block cannot run in parts");
        }
        return false;
      case spv::OpVariable: return built_ins_.contains(instruction[1]);
      case spv::OpFunction: at_entry_ = instruction[1] == editor_.entry_point()[1]; return false;
      case spv::OpArrayLength: return emit_length(instruction);
      default: return false;
    }
  }

  /// Before SPIR-V 1.4 the interface lists only inputs, and from then on every global variable.
  void emit_entry_point(Instruction entry) {
    const bool lists_all = editor_.version() >= spirv_1_4;
    const std::size_t interface = entry.after_string(2);
    Words operands(entry.operands().begin(), entry.operands().begin() + std::ptrdiff_t(interface));
    for (const Id variable : entry.operands(interface)) {
      if (!built_ins_.contains(variable)) operands.push_back(variable);
    }
    for (const auto& [variable, built_in] : built_ins_) {
      operands.push_back(built_in.input);
      if (lists_all) operands.push_back(variable);
    }
    if (lists_all) operands.push_back(block_);
    editor_.emit(spv::OpEntryPoint, operands);
  }

  Id load_word(Id index) {
    const Id uint = editor_.uint_type();
    const Id pointer = editor_.compute(
        spv::OpAccessChain, editor_.type(spv::OpTypePointer, {spv::StorageClassUniform, uint}),
        {block_, editor_.uint_constant(0),
         editor_.compute(spv::OpShiftRightLogical, uint, {index, editor_.uint_constant(2)}),
         editor_.compute(spv::OpBitwiseAnd, uint, {index, editor_.uint_constant(3)})});
    return editor_.compute(spv::OpLoad, uint, {pointer});
  }

  void set_built_ins() {
    const Id vector = editor_.type(spv::OpTypeVector, {editor_.uint_type(), 3});
    for (const auto& [variable, built_in] : built_ins_) {
      const std::uint32_t first =
          built_in.kind == spv::BuiltInNumWorkgroups ? LaunchBlock::other_groups
          : built_in.kind == spv::BuiltInWorkgroupId ? LaunchBlock::first_group
                                                     : LaunchBlock::first_invocation;
      Words axes;
      for (std::uint32_t axis = 0; axis < 3; ++axis) {
        axes.push_back(load_word(editor_.uint_constant(first + axis)));
      }
      const Id given = editor_.compute(spv::OpCompositeConstruct, vector, axes);
      // The addition also converts to the variable's type, which may be signed.
      const Id own = editor_.compute(spv::OpLoad, built_in.type, {built_in.input});
      editor_.emit(spv::OpStore,
                   {variable, editor_.compute(spv::OpIAdd, built_in.type, {own, given})});
    }
  }

  std::uint32_t member_offset(Id block, std::uint32_t member) {
    if (member_offsets_.empty()) {
      for (const Instruction note : editor_.instructions()) {
        if (note.opcode() == spv::OpMemberDecorate && note[2] == spv::DecorationOffset) {
          member_offsets_[{note[0], note[1]}] = note[3];
        }
      }
    }
    return member_offsets_.at({block, member});
  }

  bool emit_length(Instruction length) {
    const BlockSource source = trace_block(editor_, length[2]);
    const auto place = place_of(editor_, source.variable);
    if (!place) return false;

    const Id uint = editor_.uint_type();
    Id index = editor_.uint_constant(LaunchBlock::slot_sizes +
                                     program_.bindings.at(place->second).first_slot);
    if (source.element != 0) {
      const bool is_word = editor_.type_of(source.element)[1] == 32;
      const Id element =
          is_word ? source.element : editor_.compute(spv::OpUConvert, uint, {source.element});
      index = editor_.compute(spv::OpIAdd, uint, {index, element});
    }
    const Instruction block = editor_.definition(editor_.type_of(length[2])[2]);
    const Id start = editor_.uint_constant(member_offset(block[0], length[3]));
    const Id stride = editor_.uint_constant(
        editor_.decoration(block[1 + length[3]], spv::DecorationArrayStride).value());
    const Id end = editor_.compute_glsl(GLSLstd450UMax, uint, {load_word(index), start});
    editor_.emit(spv::OpUDiv,
                 {length[0], length[1], editor_.compute(spv::OpISub, uint, {end, start}), stride});
    return true;
  }

  const Program& program_;
  Editor editor_;
  Id block_ = 0;
  std::map<Id, BuiltIn> built_ins_;
  std::set<Id> private_pointers_;
  std::map<std::pair<Id, std::uint32_t>, std::uint32_t> member_offsets_;
  bool at_entry_ = false;
};

}  // namespace

Words read_launch_block(const Program& program) { return LaunchBlockPass(program).run(); }

}  // namespace heddle::vulkan
