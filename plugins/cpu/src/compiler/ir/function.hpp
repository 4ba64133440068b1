// The IR: one function, as a tree of statements in SSA form.
//
// Control flow is blocks, loops, one-armed conditionals (`when`) and exits from enclosing blocks.
// Paths join only at the end of a block, whose results take the place of phis; `if`/`else` is
//
//   block { when (c) { ...; exit a }; ...; exit b }
//
// A value is visible only in the rest of its own body. What leaves a loop is therefore a block's
// result, which is where a value that is uniform inside the loop can become varying. The exception
// is a workgroup-uniform value at the top of a region, which stays visible after it.
#pragma once

#include <array>
#include <deque>
#include <string>
#include <vector>

#include "compiler/ir/op.hpp"
#include "probes.hpp"

namespace heddle::cpu::ir {

/// Over how many active invocations a value, or a decision, is known to be the same.
enum class Level : std::uint8_t { group, vector, lane };

/// What is known of an integer, read as unsigned.
struct Facts {
  std::uint64_t low = 0;
  std::uint64_t high = 0;
  std::uint8_t zeros = 0;  ///< Low bits that are 0.
  /// It is a short expression of nothing but constants and the lane number.
  bool per_lane = false;
  std::uint8_t depth = 0;  ///< Of that expression.
};

struct Node;
using Nodes = std::vector<Node*>;

struct Node {
  Op op = Op::constant;
  Type type = Type::none;
  Op combine = Op::constant;
  Level level = Level::group;  ///< Set by `analyse_uniformity`.
  bool precise = false;        ///< Float arithmetic that must not fuse.
  bool unlikely = false;       ///< A `when` that is rarely taken.
  bool unroll = false;         ///< A loop that the source asks to have unrolled.
  std::uint32_t uses = 0;      ///< Set by `remove_dead_code`.
  std::uint32_t id = 0;        ///< Its position in `Function::nodes`.
  std::uint32_t location = 0;
  std::uint32_t object = 0;
  std::uint64_t immediate = 0;
  Facts facts;
  Node* target = nullptr;
  Nodes operands;
  Nodes results;
  Nodes body;
  std::vector<std::uint64_t> layout;

  [[nodiscard]] Kind kind() const { return info(op).kind; }
  [[nodiscard]] bool is_constant() const { return op == Op::constant; }
  [[nodiscard]] bool equals(std::uint64_t value) const {
    return is_constant() && immediate == value;
  }
  [[nodiscard]] bool varying() const { return level == Level::lane; }
};

enum class Space : std::uint8_t { storage, uniform, push, constant, shared, invocation };

/// A range of bytes that loads and stores address, and whose bounds they are held to.
struct Object {
  Space space = Space::invocation;
  std::string name;
  std::uint64_t size = 0;  ///< Unless it is bound by the launch.
  std::uint32_t slot = 0;  ///< Of a storage or uniform buffer.
  bool written = true;     ///< It may change during the launch.
  bool coherent = false;   ///< Every load must really read it.
  std::vector<std::byte> contents;

  [[nodiscard]] bool is_bound() const { return space <= Space::push; }
  [[nodiscard]] bool is_immutable() const {
    return space >= Space::uniform && space <= Space::constant;
  }
};

/// A value of which each vector keeps its own copy between regions.
struct SavedValue {
  Type type;
  Level level;
};

struct Function {
  std::deque<Node> nodes;
  Nodes body;
  std::vector<Object> objects;
  std::vector<SavedValue> saved;
  ProbeTable probes;
  std::vector<std::string> locations{""};  ///< "file:line", or empty.
  std::array<std::uint32_t, 3> workgroup_size{1, 1, 1};
  /// A subgroup's invocations communicate, so they must be the lanes of one vector.
  bool lockstep = false;
  std::uint32_t lanes = 0;  ///< Invocations in a vector; 0 until chosen.
  /// If not 0, the function runs one row of up to this many neighbouring workgroups, as if that
  /// were a workgroup. `local_index` then counts along it, and `group_id` is its first.
  std::uint32_t span = 0;
  /// Results too small to be normal must not become 0.
  bool keeps_denormals = false;
  /// The location of the loop for whose sake there is only one lane.
  std::optional<std::uint32_t> gathering_loop;

  // Nodes point at each other, so a function moves and is never copied. Moving a deque allocates.
  Function() = default;
  Function(Function&&) = default;  // NOLINT(performance-noexcept-move-constructor)

  /// A node that is in no body yet. Throws when the kernel passes the size limit.
  Node* create(Op op, Type type = Type::none, Nodes operands = {});
  /// A copy of a node that has no body, likewise. It lists the same results.
  Node* clone(const Node& node);
  std::uint32_t add_object(Object object);
  /// A nameless variable of one invocation, for `promote_variables` to remove.
  std::uint32_t add_variable(Type type);

  [[nodiscard]] std::uint32_t rows() const { return workgroup_size[1] * workgroup_size[2]; }
  [[nodiscard]] std::uint32_t invocations() const {
    return workgroup_size[0] * (span != 0 ? span : rows());
  }
  [[nodiscard]] std::uint32_t vectors() const { return (invocations() + lanes - 1) / lanes; }

  /// Whether the node may be moved, repeated or dropped at will.
  [[nodiscard]] bool is_pure(const Node& node) const {
    return node.kind() == Kind::pure ||
           (node.op == Op::load && objects[node.object].is_immutable());
  }
};

/// Calls `visit` on every statement under `body`, each before those inside it.
template <typename Visit>
void walk(const Nodes& body, Visit&& visit) {
  for (Node* node : body) {
    visit(*node);
    walk(node->body, visit);
  }
}

/// Roughly how many instructions the node takes for one register of lanes.
unsigned cost(const Node& node);

/// The same for one run through a body, with its loops' passes. Nothing if one has no bound.
std::optional<double> running_cost(const Nodes& body);

/// A table with an entry for each node of a function, which grows with the function.
template <typename T>
class NodeMap {
 public:
  T& operator[](const Node* node) {
    if (node->id >= entries_.size()) entries_.resize(node->id + 1);
    return entries_[node->id];
  }

 private:
  std::deque<T> entries_;  // Growing it keeps references valid.
};

/// For each statement with a body, the exits inside it that lead to a block outside it.
NodeMap<Nodes> find_escapes(const Function& function);

std::string print(const Function& function);

/// Throws `std::logic_error`, naming `step`, if the function breaks a rule of the IR.
void verify(const Function& function, std::string_view step);

}  // namespace heddle::cpu::ir
