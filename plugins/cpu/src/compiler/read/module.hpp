// An index of a valid SPIR-V module: its declarations by id, and its functions as blocks.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <unordered_map>

#include <heddle/sdk/shader/spirv.hpp>

#include "compiler/read/types.hpp"

namespace heddle::cpu::reader {

using Id = std::uint32_t;
using sdk::shader::Instruction;

struct Statement {
  Instruction instruction;
  std::uint32_t location = 0;  ///< An index into `Module::locations`.
};

/// What a phi receives when control comes from a certain block.
struct PhiInput {
  Id type;
  Id phi;
  Id value;
};

struct Block {
  std::vector<Statement> statements;  ///< All but the next two.
  Instruction merge;                  ///< `OpNop` unless it heads a selection or a loop.
  Statement terminator;
  std::vector<PhiInput> outputs;  ///< For the phis of all its successors.
};

struct Routine {
  std::vector<Id> parameters;
  Id entry = 0;
};

class Module {
 public:
  /// The words must outlive it.
  explicit Module(std::span<const std::uint32_t> words);

  [[nodiscard]] const Type& type(Id id) const { return types_.at(id); }
  [[nodiscard]] const Block& block(Id label) const { return blocks_.at(label); }
  [[nodiscard]] const Routine& routine(Id id) const { return routines_.at(id); }
  [[nodiscard]] Id entry_point() const { return entry_point_; }
  [[nodiscard]] const std::vector<Instruction>& variables() const { return variables_; }
  [[nodiscard]] const std::vector<Instruction>& execution_modes() const { return modes_; }
  [[nodiscard]] const std::vector<std::string>& locations() const { return locations_; }

  /// A constant, or an `OpUndef` outside any function; otherwise null.
  [[nodiscard]] const Instruction* constant(Id id) const;
  /// The bits of a scalar constant.
  [[nodiscard]] std::uint64_t bits(Id constant) const;
  /// An id's debug name, a string's text or an instruction set's name; otherwise empty.
  [[nodiscard]] std::string_view name(Id id) const;
  /// The decoration's first operand, or 0 if it has none.
  [[nodiscard]] std::optional<std::uint32_t> decoration(Id id, spv::Decoration kind,
                                                        std::uint32_t member = whole) const;

 private:
  static constexpr std::uint32_t whole = ~0U;

  void declare(Instruction instruction);
  void declare_array(Instruction instruction, std::uint64_t length);
  void declare_structure(Instruction instruction);
  void add_to_block(Block& block, Statement statement);

  std::unordered_map<Id, Type> types_;
  std::unordered_map<Id, Instruction> constants_;
  std::unordered_map<Id, std::string_view> names_;
  std::map<std::pair<Id, std::uint32_t>, std::string_view> member_names_;
  std::map<std::tuple<Id, std::uint32_t, std::uint32_t>, std::uint32_t> decorations_;
  std::unordered_map<Id, Block> blocks_;
  std::unordered_map<Id, Routine> routines_;
  std::vector<Instruction> variables_;
  std::vector<Instruction> modes_;
  std::vector<std::string> locations_{""};
  Id entry_point_ = 0;
};

/// The value of a literal of one or two words.
std::uint64_t literal(std::span<const std::uint32_t> words);

}  // namespace heddle::cpu::reader
