// Chooses how each load, store and atomic operation reaches memory, and adds its bounds test.
//
// One address for all lanes is a scalar access. Lanes that are likely to lie a small stride apart
// are read or written as whole runs behind one scalar test, with a gather or scatter for the rare
// vector that fails it. The rest are gathers and scatters, though where each lane wants most of
// a `vec4` or more, it is quicker to load that whole and transpose.
#include <algorithm>
#include <set>

#include "compiler/ir/rewriter.hpp"
#include "compiler/passes/access_groups.hpp"
#include "compiler/passes/passes.hpp"
#include "compiler/passes/placement.hpp"
#include "compiler/passes/strides.hpp"

namespace heddle::cpu::passes {
namespace {

using namespace ir;

Type stored_type(Type type) { return type == Type::b1 ? Type::i32 : type; }

class Lowering : public Rewriter {
 public:
  Lowering(Function& rewritten, NodeMap<Nodes> groups, bool check_bounds)
      : Rewriter(rewritten), groups_(std::move(groups)), placer_(b, check_bounds) {}

 private:
  /// Loads or stores of the members of one element. `values` is empty for loads.
  struct Access {
    Address address;
    Type type;
    std::vector<std::uint64_t> members;
    Nodes values;
  };

  void rewrite(const Node& old) override {
    if (old.op == Op::atomic) return bind(&old, lower_atomic(old));
    if (old.op != Op::load && old.op != Op::store) return copy(old);
    const Nodes& group = groups_[&old];
    if (group.empty()) return;

    const Type type = accessed_type(old);
    Access access{.address = mapped_address(old), .type = stored_type(type)};
    if (const std::uint64_t size = element_size(old)) {
      access.address.offset -= access.address.offset % size;
    }
    for (const Node* member : group) {
      access.members.push_back(member->immediate - access.address.offset);
      if (old.op == Op::load) continue;
      Node* value = mapped(member->operands.back());
      access.values.push_back(type == Type::b1 ? b.resize(value, Type::i32) : value);
    }
    const Nodes loaded = lower(access);
    for (std::size_t i = 0; i < loaded.size(); ++i) {
      bind(group[i], type == Type::b1 ? b.with(Op::ne, loaded[i], 0) : loaded[i]);
    }
  }

  Nodes lower(Access access) {
    if (function.objects[access.address.object].space == Space::invocation) {
      return lower_private(access);
    }
    const std::optional<Runs> runs = likely_runs(access);
    if (!runs) return wants_whole_pieces(access) ? by_element(access) : by_member(access);
    const Nodes loaded = b.block([&](Node* done) {
      const auto slowly = [&] {
        // A lane number of its own keeps the vector of indices from being computed for both paths.
        LaneSubstitution again(b, b.make(Op::lane, Type::i32, {}, ++slow_paths_));
        Access rare = access;
        for (Node*& index : rare.address.indices) index = again(index);
        b.exit(done, by_member(rare));
      };
      b.when(b.invert(runs->holds), slowly, true);
      if (b.reachable()) b.exit(done, by_runs(access, runs->offsets, runs->stride));
    });
    for (Node* value : loaded) value->level = Level::lane;
    return loaded;
  }

  std::optional<Runs> likely_runs(const Access& access) {
    const std::uint64_t size = bytes(access.type);
    const auto aligned = [&](std::uint64_t member) { return member % size == 0; };
    if (std::ranges::none_of(access.address.indices, &Node::varying) ||
        !std::ranges::all_of(access.members, aligned)) {
      return std::nullopt;
    }
    const std::uint64_t extent = std::ranges::max(access.members) + size;
    std::optional<Runs> runs = placer_.place_runs(access.address, size, extent);
    const bool broadcasts = runs && runs->stride == 0 && access.values.empty();
    return broadcasts || (runs && runs->stride >= extent) ? runs : std::nullopt;
  }

  Nodes lower_private(const Access& access) {
    Address address = access.address;
    address.offset += access.members[0];
    const Placement placed = placer_.place_private(address, bytes(access.type));
    if (placed.index != nullptr || function.lanes == 1) return one(access, placed, 0);
    Access whole = access;
    whole.members = {0};
    return by_runs(whole, {placed.offset}, bytes(access.type));
  }

  Nodes by_runs(const Access& access, const Nodes& offsets, std::uint64_t stride) {
    const bool loads = access.values.empty();
    Node* node =
        append(loads ? Op::read_runs : Op::write_runs, Type::none, access.address, offsets);
    node->operands.insert(node->operands.end(), access.values.begin(), access.values.end());
    node->immediate = stride;
    return add_results(*node, access);
  }

  /// Lists the members, and gives a result for each if they are loaded.
  Nodes add_results(Node& node, const Access& access) {
    node.layout = access.members;
    while (access.values.empty() && node.results.size() < access.members.size()) {
      b.add_result(&node, access.type)->level = Level::lane;
    }
    return node.results;
  }

  [[nodiscard]] bool wants_whole_pieces(const Access& access) const {
    constexpr std::uint64_t size = 4;
    std::set<std::uint64_t> pieces;
    for (const std::uint64_t member : access.members) {
      if (member % size != 0) return false;
      pieces.insert(member / gathered_piece);
    }
    return access.values.empty() && bytes(access.type) == size && function.lanes >= 4 &&
           access.members.size() >= 3 * pieces.size() &&
           !function.objects[access.address.object].coherent &&
           std::ranges::any_of(access.address.indices, &Node::varying);
  }

  Nodes by_element(const Access& access) {
    const std::uint64_t extent =
        (std::ranges::max(access.members) / gathered_piece + 1) * gathered_piece;
    // A piece may reach past the last member, so it is tested whatever the setting.
    const Placement placed = Placer(b, true).place(access.address, extent);
    if (placed.index == nullptr) return by_member(access);
    const Nodes loaded = b.block([&](Node* done) {
      b.when(b.invert(placed.valid), [&] { b.exit(done, by_member(access)); }, true);
      if (!b.reachable()) return;
      Node* node =
          append(Op::gather_elements, Type::none, access.address, {placed.offset, placed.index});
      node->immediate = placed.scale;
      b.exit(done, add_results(*node, access));
    });
    for (Node* value : loaded) value->level = Level::lane;
    return loaded;
  }

  Nodes by_member(const Access& access) {
    Nodes loaded;
    for (std::size_t i = 0; i < access.members.size(); ++i) {
      Address address = access.address;
      address.offset += access.members[i];
      for (Node* value : one(access, placer_.place(address, bytes(access.type)), i)) {
        loaded.push_back(value);
      }
    }
    return loaded;
  }

  Nodes one(const Access& access, const Placement& placed, std::size_t member) {
    const bool scalar = placed.index == nullptr;
    Nodes operands{placed.offset, placed.valid};
    if (!scalar) operands.push_back(placed.index);
    if (access.values.empty()) {
      Node* node = append(scalar ? Op::read : Op::gather, access.type, access.address, operands);
      node->immediate = placed.scale;
      node->level = scalar ? Level::vector : Level::lane;
      return {node};
    }
    Node* value = access.values[member];
    operands.push_back(scalar && value->varying() ? b.first_active(value) : value);
    append(scalar ? Op::write : Op::scatter, Type::none, access.address, operands)->immediate =
        placed.scale;
    return {};
  }

  Node* lower_atomic(const Node& old) {
    const Address address = mapped_address(old);
    const Placement placed = placer_.place(address, bytes(old.type));
    Node* value = mapped(old.operands.end()[-2]);
    const auto perform = [&](Op op, Node* operand) {
      Node* node =
          append(op, old.type, address,
                 {placed.offset, placed.valid, placed.index != nullptr ? placed.index : b.u32(0),
                  operand, mapped(old.operands.back())});
      node->combine = old.combine;
      node->immediate = placed.scale;
      node->level = Level::vector;
      return node;
    };
    if (function.lanes == 1) return perform(Op::atomic_once, value);
    if (placed.index != nullptr) return perform(Op::atomic_by_lane, value);
    if (old.combine == Op::load) return perform(Op::atomic_once, b.constant(old.type, 0));

    const Op total = old.combine == Op::sub ? Op::add : old.combine;
    if (total != Op::add && (total < Op::bit_and || total > Op::smax)) {
      return perform(Op::atomic_by_lane, value);
    }
    // One operation for the vector gives each lane what it would have seen in its turn.
    Node* before =
        perform(Op::atomic_once, b.across(Op::reduce, old.type, {value}, total, function.lanes));
    if (old.uses == 0) return before;
    Node* earlier = b.across(Op::exclusive_scan, old.type, {value}, total);
    earlier->level = Level::lane;
    Node* seen = b.binary(old.combine, before, earlier);
    return b.select(placed.valid, seen, b.constant(old.type, 0));
  }

  Node* append(Op op, Type type, const Address& address, Nodes operands) {
    Node* node = b.append(op, type, std::move(operands));
    node->object = address.object;
    return node;
  }

  NodeMap<Nodes> groups_;
  Placer placer_;
  std::uint64_t slow_paths_ = 0;
};

}  // namespace

void lower_accesses(Function& function, bool check_bounds) {
  Lowering(function, group_accesses(function), check_bounds).run();
}

}  // namespace heddle::cpu::passes
