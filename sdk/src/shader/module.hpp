#pragma once

#include <optional>
#include <string>
#include <unordered_map>

#include <heddle/sdk/shader/spirv.hpp>

namespace heddle::sdk::shader {

using Id = std::uint32_t;
using Words = std::vector<std::uint32_t>;

/// An instruction, with what the grammar says of its operands.
struct Node : Instruction {
  Id type = 0;
  Id result = 0;
  /// The ids that it uses, but for `type`.
  std::span<const Id> ids;
  /// The `OpString` and the number of the latest `OpLine`, or 0.
  Id file = 0;
  std::uint32_t line = 0;
};

/// An index over a module. The module need not be valid: a query that makes no sense for it throws
/// `Error`.
class Module {
 public:
  /// `words` are in native byte order. `name` is what messages call the source.
  Module(Words words, std::string name);
  Module(Module&&) noexcept = default;
  Module& operator=(Module&&) noexcept = default;

  [[nodiscard]] const Words& words() const { return words_; }
  [[nodiscard]] Words header() const { return {words_.begin(), words_.begin() + header_words}; }
  [[nodiscard]] const std::string& source_name() const { return source_name_; }
  [[nodiscard]] Id bound() const { return words_[id_bound_word]; }

  [[nodiscard]] std::span<const Node> nodes() const { return nodes_; }
  /// What comes before the first function, and the rest.
  [[nodiscard]] std::span<const Node> declarations() const { return nodes().first(code_start_); }
  [[nodiscard]] std::span<const Node> code() const { return nodes().subspan(code_start_); }
  /// From a function's `OpFunction` to its `OpFunctionEnd`.
  [[nodiscard]] std::span<const Node> function(Id id) const;
  /// The first `OpEntryPoint`.
  [[nodiscard]] const Node& entry_point() const;

  [[nodiscard]] const Node& definition(Id id) const;
  /// The type that a variable holds.
  [[nodiscard]] const Node& pointee(const Node& variable) const;
  /// The bits of a scalar constant or of a specialisation constant's default, zero-extended.
  [[nodiscard]] std::uint64_t bits(Id constant) const;
  /// The value of an integer constant, or 0 if that is negative.
  [[nodiscard]] std::uint64_t count(Id constant) const;

  /// Empty if it has none.
  [[nodiscard]] std::string_view name(Id id) const;
  /// The decoration's first literal, or 0 if it takes none.
  [[nodiscard]] std::optional<std::uint32_t> decoration(Id id, spv::Decoration kind) const;
  [[nodiscard]] std::optional<std::uint32_t> member_decoration(Id type, std::uint32_t member,
                                                               spv::Decoration kind) const;
  /// Changes the literal of a decoration that is there.
  void redecorate(Id id, spv::Decoration kind, std::uint32_t literal);

  /// "file:line", or the source's name where the module has no lines.
  [[nodiscard]] std::string location(const Node& node) const;
  [[noreturn]] void invalid(std::string_view reason) const;

 private:
  void parse();
  void index();

  Words words_;
  std::string source_name_;
  std::vector<Node> nodes_;
  std::vector<Id> used_ids_;
  std::size_t code_start_ = 0;
  std::vector<const Node*> definitions_;
  std::unordered_map<Id, std::span<const Node>> functions_;
  std::unordered_map<Id, std::string_view> names_;
  /// The literals of each decoration.
  std::unordered_map<std::uint64_t, std::span<const std::uint32_t>> decorations_;
};

/// Copies a SPIR-V file of either byte order into native words.
[[nodiscard]] Words read_words(std::string_view bytes, std::string_view name);

struct Fault {
  std::string location;
  std::string reason;
};

enum class Rules : std::uint8_t { vulkan, before_hlsl_legalisation };

/// The first thing that makes the module invalid, if any does.
[[nodiscard]] std::optional<Fault> find_fault(const Module& module, Rules rules = Rules::vulkan);

/// The low `width` bits.
constexpr std::uint64_t truncate(std::uint64_t bits, std::uint32_t width) {
  return width >= 64 ? bits : bits & ((std::uint64_t{1} << width) - 1);
}

constexpr std::int64_t sign_extend(std::uint64_t bits, std::uint32_t width) {
  return static_cast<std::int64_t>(bits << (64 - width)) >> (64 - width);
}

inline bool is_array(const Node& type) {
  return type.opcode() == spv::OpTypeArray || type.opcode() == spv::OpTypeRuntimeArray;
}

inline bool is_specialisation(const Node& node) {
  return node.opcode() >= spv::OpSpecConstantTrue && node.opcode() <= spv::OpSpecConstantOp;
}

inline bool is_variable(const Node& node, spv::StorageClass storage) {
  return node.opcode() == spv::OpVariable && node[2] == static_cast<std::uint32_t>(storage);
}

/// A storage or uniform block, or an array of them.
inline bool is_buffer(const Node& node) {
  return is_variable(node, spv::StorageClassUniform) ||
         is_variable(node, spv::StorageClassStorageBuffer);
}

}  // namespace heddle::sdk::shader
