#pragma once

#include "compiler/read/probing.hpp"
#include "compiler/read/result_uses.hpp"

namespace heddle::cpu::reader {

/// How a pointer was reached from its variable.
struct Origin {
  std::vector<PathStep> path;
  /// One for each subscript of the path.
  ir::Nodes indices;
  bool is_coherent = false;
  bool is_volatile = false;
};

/// Adds the probes for memory: a test of every subscript, and a record of each access that other
/// invocations could make too.
class AccessChecks {
 public:
  AccessChecks(Context& context, std::span<const std::uint32_t> words);

  /// Each gives the pointer that the instruction has defined an origin.
  void name_variable(Instruction variable);
  void follow_chain(Instruction chain);
  /// glslang passes arguments in copies called "param", which take their parameters' names.
  void name_parameter(Id parameter, Pointer& pointer) const;

  /// Before a load is read, and after.
  void load(Instruction instruction);
  void mark_loaded(Instruction load);
  void atomic(Instruction instruction);
  void access(ProbeKind kind, Id pointer) { check({.kind = kind}, pointer, {}); }
  /// Of a vector that is a value.
  void subscript(std::string_view verb, Id vector, Id index);

  /// The name of the variable that a result was loaded from, if it is no array's element.
  [[nodiscard]] std::string name_of(Id result) const;

  /// The loops around the current place.
  unsigned loops = 0;
  /// No buffer has been written since a global fence.
  bool follows_fence = false;

 private:
  void check(Probe probe, Id pointer_id, const ResultUses::Use& use);
  ir::Node* check_subscripts(const Origin& origin, std::string_view verb, ir::Node* applies);
  void check_target(Probe probe, const Origin& origin, const ir::Address& address,
                    ir::Node* applies);
  void report_index(const Origin& origin, std::size_t step, std::string_view verb,
                    ir::Node* condition, const std::function<ir::Node*()>& length);
  std::uint32_t watch(const ir::Address& address);
  ir::Node* choosing_condition(const ResultUses::Use& use);

  Context& c_;
  ir::Builder& b_;
  ResultUses uses_;
  std::size_t first_of_load_ = 0;
  std::unordered_map<Id, std::shared_ptr<const Origin>> loaded_from_;
  /// By object.
  std::unordered_map<std::uint32_t, std::uint32_t> memories_;
  std::vector<std::uint32_t> initialised_;
};

}  // namespace heddle::cpu::reader
