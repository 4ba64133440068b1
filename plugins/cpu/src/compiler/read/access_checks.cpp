#include "compiler/read/access_checks.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include <fmt/core.h>

namespace heddle::cpu::reader {
namespace {

using ir::Node;
using ir::Op;

/// Past this many scalars, a value's padding counts as touched.
constexpr std::uint64_t most_listed_scalars = 1 << 16;

/// The bytes of each scalar of a value.
std::vector<ByteRange> touched_ranges(const Type& type, Layout layout) {
  if (type.scalars > most_listed_scalars) return {{0, extent(type, layout)}};
  std::vector<ByteRange> ranges;
  for (const Leaf& leaf : leaves(type, layout)) ranges.push_back({leaf.offset, bytes(leaf.type)});
  return ranges;
}

std::string_view verb_for(ProbeKind kind) {
  if (!changes_memory(kind)) return "reads";
  return kind == ProbeKind::write || kind == ProbeKind::atomic_store ? "writes" : "updates";
}

bool is_runtime_array(const PathStep& step) { return step.is_subscript && step.length == 0; }

}  // namespace

AccessChecks::AccessChecks(Context& context, std::span<const std::uint32_t> words)
    : c_(context), b_(context.b), uses_(words) {
  for (const Instruction variable : c_.module.variables()) name_variable(variable);
}

void AccessChecks::name_variable(Instruction variable) {
  const Id id = variable[1];
  Pointer& pointer = c_.locals->at(id).place;
  std::string name(c_.module.name(id));
  // glslang's copy of a constant array, or of a constant parameter.
  if (name == "indexable") name = "const array";
  const bool has_named_members = pointer.type->is_block && !pointer.type->members.empty() &&
                                 !pointer.type->members[0].name.empty();
  if (name.empty() && !has_named_members) {
    const auto binding = c_.module.decoration(id, spv::DecorationBinding);
    name = binding ? fmt::format("binding{}", *binding) : fmt::format("%{}", id);
  }
  pointer.origin = std::make_shared<Origin>(
      Origin{.path = {{.name = std::move(name)}},
             .is_coherent = c_.module.decoration(id, spv::DecorationCoherent).has_value(),
             .is_volatile = c_.module.decoration(id, spv::DecorationVolatile).has_value()});
  if (variable[2] == spv::StorageClassWorkgroup && !variable.operands(3).empty()) {
    initialised_.push_back(pointer.targets[0].address.object);
  }
}

void AccessChecks::name_parameter(Id parameter, Pointer& pointer) const {
  if (!pointer.origin || pointer.origin->path[0].name != "param") return;
  Origin origin = *pointer.origin;
  origin.path[0].name = c_.module.name(parameter);
  pointer.origin = std::make_shared<Origin>(std::move(origin));
}

void AccessChecks::follow_chain(Instruction chain) {
  const Pointer& base = c_.pointer(chain[2]);
  if (!base.origin) return;
  Origin origin = *base.origin;
  Part place{base.type, base.layout};
  bool spans_bindings = base.spans_bindings;
  for (const Id id : chain.operands(3)) {
    const Type& type = *place.type;
    Node* index = c_.number(id);
    if (type.shape == Shape::structure) {
      const Member& member = type.members[index->immediate];
      place = part_of(type, place.layout, index->immediate);
      // glslang wraps an HLSL buffer's elements in a member called "@data".
      const std::string name = member.name.empty() ? fmt::format("member{}", index->immediate)
                               : member.name.starts_with('@') ? ""
                                                              : std::string(member.name);
      origin.path.push_back({.name = name, .bytes = place.offset});
      origin.is_coherent |= member.is_coherent;
      origin.is_volatile |= member.is_volatile;
      continue;
    }
    const bool is_array = type.shape == Shape::array && !std::exchange(spans_bindings, false);
    origin.path.push_back({.bytes = is_array ? stride(type, place.layout) : 0,
                           .length = type.length == far_away ? 0 : type.length,
                           .is_subscript = true,
                           .is_signed = c_.value(id).type->is_signed});
    origin.indices.push_back(bits(index->type) < 32 ? b_.resize(index, ir::Type::i32, Op::sext)
                                                    : index);
    place = part_of(type, place.layout, 0);
  }
  c_.locals->at(chain[1]).place.origin = std::make_shared<Origin>(std::move(origin));
}

void AccessChecks::load(Instruction instruction) {
  const Type& type = c_.result_type(instruction);
  const bool is_marked = type.scalars > 1 && !type.is_large() && type.shape != Shape::pointer;
  first_of_load_ = b_.function().probes.probes.size();
  check(
      {.kind = ProbeKind::read, .acquires = uses_.decides(instruction[1]), .is_marked = is_marked},
      instruction[2], uses_.of(instruction[1]));
  loaded_from_[instruction[1]] = c_.pointer(instruction[2]).origin;
}

void AccessChecks::mark_loaded(Instruction load) {
  const std::vector<Probe>& probes = b_.function().probes.probes;
  std::vector<std::uint64_t> marked;
  for (std::size_t probe = first_of_load_; probe < probes.size(); ++probe) {
    if (probes[probe].is_marked) marked.push_back(probe);
  }
  ir::Nodes& scalars = c_.locals->at(load[1]).scalars;
  for (std::size_t i = 0; !marked.empty() && i < scalars.size(); ++i) {
    scalars[i] = b_.append(Op::mark, scalars[i]->type, {scalars[i]});
    scalars[i]->immediate = i;
    scalars[i]->layout = marked;
  }
}

void AccessChecks::atomic(Instruction instruction) {
  const spv::Op opcode = instruction.opcode();
  const bool has_result = opcode != spv::OpAtomicStore;
  const bool is_used = has_result && uses_.of(instruction[1]).is_used;
  Probe probe{.kind = ProbeKind::atomic_update,
              .acquires = is_used && uses_.decides(instruction[1])};
  if (opcode == spv::OpAtomicLoad) probe.kind = ProbeKind::atomic_load;
  if (opcode == spv::OpAtomicCompareExchange) probe.kind = ProbeKind::atomic_compare;
  if (!has_result || (opcode == spv::OpAtomicExchange && !is_used)) {
    probe.kind = ProbeKind::atomic_store;
  }
  check(std::move(probe), instruction[has_result ? 2 : 0], {});
}

void AccessChecks::subscript(std::string_view verb, Id vector, Id index) {
  const std::string name = name_of(vector);
  check_subscripts({.path = {{.name = name.empty() ? "vector" : name},
                             {.length = c_.value(vector).type->length,
                              .is_subscript = true,
                              .is_signed = c_.value(index).type->is_signed}},
                    .indices = {c_.number(index)}},
                   verb, b_.boolean(true));
}

std::string AccessChecks::name_of(Id result) const {
  const auto found = loaded_from_.find(result);
  if (found == loaded_from_.end() || !found->second || !found->second->indices.empty()) return "";
  std::string name;
  for (const PathStep& step : found->second->path) name += (name.empty() ? "" : ".") + step.name;
  return name;
}

Node* AccessChecks::choosing_condition(const ResultUses::Use& use) {
  const auto found = c_.locals->find(use.condition);
  if (found == c_.locals->end() || found->second.scalars.size() != 1) return b_.boolean(true);
  Node* condition = found->second.scalars[0];
  return use.chosen_if ? condition : b_.invert(condition);
}

void AccessChecks::check(Probe probe, Id pointer_id, const ResultUses::Use& use) {
  const Pointer& pointer = c_.pointer(pointer_id);
  if (pointer.spans_bindings) return;
  probe.ranges = touched_ranges(*pointer.type, pointer.layout);
  if (probe.ranges.empty()) return;
  Node* applies = choosing_condition(use);
  if (pointer.origin) applies = check_subscripts(*pointer.origin, verb_for(probe.kind), applies);
  for (const auto& [condition, address] : pointer.targets) {
    const ir::Object& object = b_.function().objects[address.object];
    if (pointer.origin && object.space != ir::Space::shared && object.space > ir::Space::uniform) {
      continue;
    }
    // A variable pointer has lost its origin.
    const Origin origin =
        pointer.origin ? *pointer.origin : Origin{.path = {{.name = object.name}}};
    check_target(probe, origin, address, b_.binary(Op::bit_and, applies, condition));
  }
}

/// Gives the condition that the access applies and is inside every array of fixed length.
Node* AccessChecks::check_subscripts(const Origin& origin, std::string_view verb, Node* applies) {
  auto index = origin.indices.begin();
  for (std::size_t i = 0; i < origin.path.size(); ++i) {
    const PathStep& step = origin.path[i];
    if (!step.is_subscript) continue;
    Node* const value = *index++;
    if (is_runtime_array(step) || step.length > value->facts.high) continue;
    Node* inside = b_.with(Op::ult, value, step.length);
    report_index(origin, i, verb, b_.binary(Op::bit_and, applies, b_.invert(inside)),
                 [&] { return b_.u64(step.length); });
    applies = b_.binary(Op::bit_and, applies, inside);
  }
  return applies;
}

void AccessChecks::report_index(const Origin& origin, std::size_t step, std::string_view verb,
                                Node* condition, const std::function<Node*()>& length) {
  const auto path = std::span(origin.path).first(step + 1);
  const Probe probe{
      .kind = ProbeKind::bad_index, .path = {path.begin(), path.end()}, .text = std::string(verb)};
  add_probe_if(c_, condition, probe, [&] {
    ir::Nodes values;
    for (const PathStep& outer : path) {
      if (!outer.is_subscript) continue;
      values.push_back(b_.resize(origin.indices[values.size()], ir::Type::i64,
                                 outer.is_signed ? Op::sext : Op::zext));
    }
    values.push_back(length());
    return values;
  });
}

void AccessChecks::check_target(Probe probe, const Origin& origin, const ir::Address& address,
                                Node* applies) {
  const ir::Space space = b_.function().objects[address.object].space;
  const Number offset(b_, c_.memory.offset_of(address));
  const Number size(b_, b_.object_size(address.object));
  const ByteRange last = std::ranges::max(probe.ranges, {}, &ByteRange::offset);
  const Number fits = (offset + offset.bits(last.offset + last.size)).apply(Op::ule, size);
  Node* overruns = b_.binary(Op::bit_and, applies, ~fits);
  const std::string verb(verb_for(probe.kind));
  if (const auto array = std::ranges::find_if(origin.path, is_runtime_array);
      array != origin.path.end()) {
    const auto step = static_cast<std::size_t>(array - origin.path.begin());
    report_index(origin, step, verb, overruns, [&] {
      const Number start = size.bits(array[-1].bytes);
      return (size.apply(Op::umax, start) - start).apply(Op::udiv, size.bits(array->bytes));
    });
  } else {
    add_probe_if(c_, overruns, {.kind = ProbeKind::bad_offset, .path = origin.path, .text = verb},
                 [&] { return ir::Nodes{offset, size}; });
  }
  if (space != ir::Space::storage && space != ir::Space::shared) return;

  if (probe.kind == ProbeKind::read) {
    probe.polls = probe.acquires = probe.acquires && space == ir::Space::storage &&
                                   (origin.is_volatile || (origin.is_coherent && loops != 0));
  } else if (probe.kind == ProbeKind::atomic_load) {
    probe.polls = true;
  } else {
    const bool is_fenced = space == ir::Space::storage && std::exchange(follows_fence, false);
    probe.signals =
        is_atomic(probe.kind) || origin.is_volatile || (origin.is_coherent && is_fenced);
  }
  probe.memory = watch(address);
  probe.path = origin.path;
  add_probe_if(c_, b_.binary(Op::bit_and, applies, fits), std::move(probe),
               [&] { return ir::Nodes{offset}; });
}

std::uint32_t AccessChecks::watch(const ir::Address& address) {
  std::vector<WatchedMemory>& memories = b_.function().probes.memories;
  const auto [entry, is_new] = memories_.try_emplace(address.object, memories.size());
  if (is_new) {
    const ir::Object& object = b_.function().objects[address.object];
    memories.push_back({.size = object.size,
                        .slot = object.slot,
                        .is_shared = object.space == ir::Space::shared,
                        .has_initialiser = std::ranges::count(initialised_, address.object) != 0});
  }
  std::uint32_t& grain = memories[entry->second].grain;
  std::uint64_t alignments = grain | address.offset;
  for (const std::uint64_t stride : address.strides) alignments |= stride;
  grain = 1U << std::countr_zero(alignments);
  return entry->second;
}

}  // namespace heddle::cpu::reader
