#include "compiler/ir/builder.hpp"

#include <algorithm>
#include <cstring>
#include <tuple>
#include <utility>

#include "compiler/ir/algebra.hpp"
#include "compiler/ir/facts.hpp"

namespace heddle::cpu::ir {
namespace {

/// Up to this cost, running both arms of a choice beats testing which of them any lane needs.
constexpr unsigned max_flattened_cost = 16;

bool may_fuse(Op op) { return op == Op::fadd || op == Op::fsub || op == Op::fmul || op == Op::fma; }

/// `tile[i / width][i % width]` is element `i`, which is far easier to see a stride in.
Address join_rows(Address address) {
  for (std::size_t i = 0; i + 1 < address.indices.size(); ++i) {
    const Node& row = *address.indices[i];
    const Node& column = *address.indices[i + 1];
    if (row.op != Op::udiv || column.op != Op::urem || row.operands != column.operands ||
        !row.operands[1]->is_constant() ||
        address.strides[i] != row.operands[1]->immediate * address.strides[i + 1]) {
      continue;
    }
    address.indices[i + 1] = row.operands[0];
    address.indices.erase(address.indices.begin() + static_cast<std::ptrdiff_t>(i));
    address.strides.erase(address.strides.begin() + static_cast<std::ptrdiff_t>(i));
  }
  return address;
}

}  // namespace

Address address_of(const Node& access) {
  const auto first = access.operands.begin();
  return {access.object, access.immediate, Nodes(first, first + std::ssize(access.layout)),
          access.layout};
}

std::size_t Builder::SameValue::operator()(const Node* node) const {
  std::size_t hash = static_cast<std::size_t>(node->op) << 8 | static_cast<std::size_t>(node->type);
  const auto mix = [&](std::uint64_t word) { hash = (hash ^ word) * 0x9e3779b97f4a7c15 + 1; };
  mix(node->immediate);
  mix(node->object);
  for (const Node* operand : node->operands) mix(operand->id);
  return hash;
}

bool Builder::SameValue::operator()(const Node* a, const Node* b) const {
  const auto fields = [](const Node* n) {
    return std::tie(n->op, n->type, n->precise, n->immediate, n->object, n->operands, n->layout);
  };
  return fields(a) == fields(b);
}

Builder::Builder(Function& function) : function_(function), body_(&function.body) {}

Node* Builder::constant(Type type, std::uint64_t bits) {
  bits &= all_ones(type);
  Node*& node = constants_[{type, bits}];
  if (node == nullptr) {
    node = function_.create(Op::constant, type);
    node->immediate = bits;
    node->facts = deduce_facts(function_, *node);
  }
  return node;
}

Node* Builder::make(Op op, Type type, Nodes operands, std::uint64_t immediate) {
  if (Node* simpler = apply_algebra(*this, op, type, operands)) return simpler;
  Node* node = function_.create(op, type, std::move(operands));
  node->immediate = immediate;
  node->precise = precise && may_fuse(op);
  node->facts = deduce_facts(function_, *node);
  if (node->facts.low == node->facts.high) {
    const std::uint64_t only_value = node->facts.low;
    function_.nodes.pop_back();
    return constant(type, only_value);
  }
  return intern(node, false);
}

Node* Builder::object_size(std::uint32_t object) {
  if (!function_.objects[object].is_bound()) return u64(function_.objects[object].size);
  Node* node = function_.create(Op::object_size, Type::i64);
  node->object = object;
  return intern(node, false);
}

/// `node` is the function's newest, and is dropped if an equal one is visible.
Node* Builder::intern(Node* node, bool reads_memory) {
  if (const auto found = values_.find(node); found != values_.end()) {
    if (!reads_memory || found->second == epoch_) {
      function_.nodes.pop_back();
      return found->first;
    }
    values_.erase(found);
  }
  values_.emplace(node, epoch_);
  value_order_.push_back(node);
  return append(node);
}

Node* Builder::access(Op op, Type type, const Address& given) {
  const Address address = join_rows(given);
  Node* node = function_.create(op, type);
  node->object = address.object;
  node->immediate = address.offset;
  for (std::size_t i = 0; i < address.indices.size(); ++i) {
    Node* index = address.indices[i];
    if (index->is_constant()) {
      node->immediate += index->immediate * address.strides[i];
    } else {
      node->operands.push_back(index);
      node->layout.push_back(address.strides[i]);
    }
  }
  return node;
}

Node* Builder::load(Type type, const Address& address) {
  const Object& object = function_.objects[address.object];
  Node* node = access(Op::load, type, address);
  if (object.space == Space::constant && node->operands.empty()) {
    std::uint64_t bits = 0;
    if (node->immediate < object.size && object.size - node->immediate >= bytes(type)) {
      std::memcpy(&bits, &object.contents[node->immediate], bytes(type));
    }
    function_.nodes.pop_back();
    return constant(type, bits);
  }
  return object.coherent ? append(node) : intern(node, !object.is_immutable());
}

void Builder::store(const Address& address, Node* value) {
  append(access(Op::store, Type::none, address))->operands.push_back(value);
}

Node* Builder::atomic(Op combine, const Address& address, Node* value, Node* comparator) {
  Node* node = append(access(Op::atomic, value->type, address));
  node->combine = combine;
  node->operands.insert(node->operands.end(), {value, comparator});
  return node;
}

Node* Builder::across(Op op, Type type, Nodes operands, Op combine, std::uint64_t immediate) {
  Node* node = append(op, type, std::move(operands));
  node->combine = combine;
  node->immediate = immediate;
  return node;
}

Node* Builder::first_active(Node* value) {
  Node* active = across(Op::ballot, Type::i64, {boolean(true)});
  return across(Op::shuffle, value->type,
                {value, resize(unary(Op::trailing_zeros, active), Type::i32)});
}

Node* Builder::append(Op op, Type type, Nodes operands) {
  return append(function_.create(op, type, std::move(operands)));
}

Node* Builder::append(Node* node) {
  node->location = location;
  if (node->op == Op::lane) node->level = Level::lane;
  if (node->op == Op::vector_base) node->level = Level::vector;
  if (function_.is_pure(*node)) {
    for (const Node* operand : node->operands) node->level = std::max(node->level, operand->level);
  }
  if (node->kind() == Kind::effect) ++epoch_;
  body_->push_back(node);
  return node;
}

Node* Builder::add_result(Node* owner, Type type) {
  Node* result = function_.create(Op::result, type);
  result->target = owner;
  owner->results.push_back(result);
  return result;
}

void Builder::fill_body(Node* owner, const std::function<void()>& fill) {
  owner->location = location;
  Nodes* const outer = std::exchange(body_, &owner->body);
  const std::size_t visible = value_order_.size();
  fill();
  for (; value_order_.size() > visible; value_order_.pop_back()) values_.erase(value_order_.back());
  body_ = outer;
}

Nodes Builder::block(const std::function<void(Node* block)>& fill) {
  Node* node = function_.create(Op::block);
  fill_body(node, [&] { fill(node); });
  const Nodes exits = std::move(exits_[node]);
  exits_.erase(node);

  if (exits.empty() || (exits.size() == 1 && exits[0] == node->body.back())) {
    body_->insert(body_->end(), node->body.begin(), node->body.end() - std::ssize(exits));
    node->body = {};
    return exits.empty() ? Nodes{} : exits[0]->operands;
  }
  if (std::optional<Nodes> chosen = flatten_choice(node)) return *std::move(chosen);
  body_->push_back(node);
  return drop_fixed_results(node, exits);
}

/// Turns `block { a; when (c) { b; exit x }; d; exit y }` into selects if b and d are cheap.
std::optional<Nodes> Builder::flatten_choice(Node* block) {
  const auto leaves_block = [&](const Node* node) {
    return node->op == Op::exit && node->target == block;
  };
  const auto impure = [&](const Node* node) { return !function_.is_pure(*node); };
  const auto choice = std::ranges::find_if(block->body, impure);
  const Node* last = block->body.back();
  if ((*choice)->op != Op::when || !leaves_block(last) || !leaves_block((*choice)->body.back())) {
    return std::nullopt;
  }
  Nodes arms((*choice)->body.begin(), (*choice)->body.end() - 1);
  arms.insert(arms.end(), choice + 1, block->body.end() - 1);
  unsigned total = 0;
  for (const Node* node : arms) total += impure(node) ? max_flattened_cost + 1 : cost(*node);
  if (total > max_flattened_cost) return std::nullopt;

  body_->insert(body_->end(), block->body.begin(), choice);
  body_->insert(body_->end(), arms.begin(), arms.end());
  Nodes values;
  for (std::size_t i = 0; i < last->operands.size(); ++i) {
    values.push_back(
        select((*choice)->operands[0], (*choice)->body.back()->operands[i], last->operands[i]));
  }
  return values;
}

/// Gives the block its results, but for those where every exit passes the same outer value.
Nodes Builder::drop_fixed_results(Node* block, const Nodes& exits) {
  Nodes values = exits[0]->operands;
  for (std::size_t i = 0; i < values.size(); ++i) {
    Node* first = values[i];
    const auto passes_first = [&](const Node* exit) { return exit->operands[i] == first; };
    if ((first->is_constant() || first->id < block->id) &&
        std::ranges::all_of(exits, passes_first)) {
      continue;
    }
    for (Node* exit : exits) exit->operands[block->results.size()] = exit->operands[i];
    values[i] = add_result(block, first->type);
  }
  for (Node* exit : exits) exit->operands.resize(block->results.size());
  return values;
}

void Builder::when(Node* condition, const std::function<void()>& fill, bool unlikely) {
  if (condition->is_constant()) {
    if (condition->immediate != 0) fill();
    return;
  }
  Node* node = append(Op::when, Type::none, {condition});
  node->unlikely = unlikely;
  fill_body(node, fill);
}

void Builder::loop(const Nodes& first, const std::function<void(Node& loop)>& fill) {
  Node* node = append(Op::loop, Type::none, first);
  for (const Node* value : first) add_result(node, value->type);
  ++epoch_;
  fill_body(node, [&] { fill(*node); });
}

void Builder::region(const std::function<void()>& fill) { fill_body(append(Op::region), fill); }

void Builder::exit(Node* block, Nodes values) {
  Node* node = append(Op::exit, Type::none, std::move(values));
  node->target = block;
  exits_[block].push_back(node);
}

Nodes Builder::only_if(Node* condition, const std::function<Nodes()>& fill) {
  if (condition->equals(1)) return fill();
  return block([&](Node* done) {
    Nodes zeros;
    Node* node = append(Op::when, Type::none, {condition});
    fill_body(node, [&] {
      const Nodes values = fill();
      for (const Node* value : values) zeros.push_back(constant(value->type, 0));
      if (reachable()) exit(done, values);
    });
    exit(done, zeros);
  });
}

}  // namespace heddle::cpu::ir
