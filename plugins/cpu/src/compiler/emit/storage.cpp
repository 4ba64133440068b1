#include "compiler/emit/storage.hpp"

#include <algorithm>

#include "entry.hpp"

namespace heddle::cpu::emit {

using ir::Space;

namespace {

constexpr std::uint64_t largest_scalar = 8;

}  // namespace

Storage::Storage(Lanes& lanes, const ir::Function& function)
    : lanes_(lanes), code_(lanes.code), function_(function) {
  const auto is_region = [](const ir::Node* node) { return node->op == ir::Op::region; };
  const auto has_body = [](const ir::Node* node) { return !node->body.empty(); };
  vectors_overlap_ = function.span == 0 && (std::ranges::count_if(function.body, has_body) > 1 ||
                                            std::ranges::none_of(function.body, is_region));
}

Value Storage::argument(LLVMTypeRef type, std::size_t offset) {
  return code_.at_start([&] {
    return code_.load(type, code_.advance(LLVMGetParam(code_.function(), 0), code_.u64(offset)));
  });
}

Value Storage::range_field(const ir::Object& bound, LLVMTypeRef type, std::size_t offset) {
  if (bound.space == Space::push) {
    return argument(type, offsetof(EntryArguments, push_constants) + offset);
  }
  return code_.at_start([&] {
    const Value ranges = argument(code_.pointer_type(), offsetof(EntryArguments, bindings));
    const Value place = code_.u64(bound.slot * sizeof(BindingRange) + offset);
    return code_.load(type, code_.advance(ranges, place));
  });
}

Value Storage::reserve(std::uint64_t size) {
  const std::uint64_t offset = scratch_size_;
  scratch_size_ += (size + scratch_alignment - 1) / scratch_alignment * scratch_alignment;
  return code_.at_start(
      [&] { return code_.advance(LLVMGetParam(code_.function(), 1), code_.u64(offset)); });
}

Value Storage::own_copy(Value first, std::uint64_t bytes_per_lane) {
  return code_.advance(first, code_.with(LLVMMul, code_.resize(vector_base, 64), bytes_per_lane));
}

Value Storage::constant_data(std::span<const std::byte> contents) {
  const Value bytes = LLVMConstStringInContext2(
      code_.context(), reinterpret_cast<const char*>(contents.data()), contents.size(), 1);
  const Value global = LLVMAddGlobal(code_.module(), LLVMTypeOf(bytes), "data");
  LLVMSetInitializer(global, bytes);
  LLVMSetGlobalConstant(global, 1);
  LLVMSetLinkage(global, LLVMPrivateLinkage);
  LLVMSetAlignment(global, largest_scalar);
  return global;
}

Value Storage::base(const ir::Node& node) {
  const ir::Object& placed = object(node);
  const bool per_vector = placed.space == Space::invocation && vectors_overlap_;
  const std::uint64_t own_size = std::max(placed.size, largest_scalar);
  Value& first = bases_[node.object];
  if (first == nullptr) {
    switch (placed.space) {
      case Space::constant: first = constant_data(placed.contents); break;
      case Space::shared: first = reserve(placed.size); break;
      case Space::invocation:
        first = reserve(own_size * lanes_.count * (per_vector ? function_.vectors() : 1));
        break;
      default: first = range_field(placed, code_.pointer_type(), offsetof(BindingRange, data));
    }
  }
  return per_vector ? own_copy(first, own_size) : first;
}

Value Storage::size(const ir::Node& node) {
  return range_field(object(node), code_.int_type(64), offsetof(BindingRange, size));
}

Value Storage::saved(std::uint64_t index) {
  const std::uint64_t size = bytes(function_.saved[index].type);
  Value& first = saved_[index];
  if (first == nullptr) first = reserve(size * lanes_.count * function_.vectors());
  return own_copy(first, size);
}

Value Storage::zeros() {
  if (zeros_ == nullptr) zeros_ = constant_data(std::array<std::byte, largest_scalar>{});
  return zeros_;
}

Value Storage::sink() {
  if (sink_ == nullptr) sink_ = reserve(largest_scalar);
  return sink_;
}

Value Storage::probe_values() {
  if (probe_values_ != nullptr) return probe_values_;
  std::size_t most = 0;
  walk(function_.body, [&](const ir::Node& node) {
    if (node.op == ir::Op::probe) most = std::max(most, node.operands.size());
  });
  return probe_values_ = reserve(most * lanes_.count * sizeof(std::uint64_t));
}

Value Storage::group_count(std::uint64_t axis) {
  return argument(code_.int_type(32),
                  offsetof(EntryArguments, grid) + axis * sizeof(std::uint32_t));
}

Value Storage::stop_flag() {
  return argument(code_.pointer_type(), offsetof(EntryArguments, stop));
}

}  // namespace heddle::cpu::emit
