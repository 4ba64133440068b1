// Loads may read lanes that are idle, once their bounds are tested. Stores never touch them, unless
// the memory is the vector's own.
#include "compiler/emit/memory.hpp"

#include <algorithm>
#include <array>
#include <map>

namespace heddle::cpu::emit {
namespace {

using ir::Node;
using ir::Op;
using ir::Space;
using ir::Type;

class Access {
 public:
  Access(Lanes& lanes, Storage& storage, const Node& node)
      : lanes_(lanes),
        code_(lanes.code),
        storage_(storage),
        node_(node),
        object_(storage.object(node)) {}

  Value read() {
    const Node* offset = node_.operands[0];
    LLVMTypeRef type = lanes_.type(node_.type);
    if (object_.is_bound() && object_.is_immutable() && offset->is_constant()) {
      // Parameters are read once, where no store can seem to change them.
      return code_.at_start([&] {
        const Value inside =
            code_.compare(LLVMIntUGE, storage_.size(node_),
                          std::max(offset->immediate + bytes(node_.type), offset->immediate));
        return code_.load(type, code_.select(inside, address(offset), storage_.zeros()));
      });
    }
    if (lanes_.count > 1 || lanes_.isa == Isa::scalar)
      return load(type, address_or(&Storage::zeros));
    // No vector's work hides the wait for a chosen address here, so a branch pays.
    const Value result = code_.variable(type);
    const auto outside = [&] {
      // A constant would be set up on the usual path.
      const Value zero = code_.load(type, storage_.zeros());
      LLVMSetVolatile(zero, 1);
      code_.store(zero, result);
    };
    code_.if_else(
        LLVMBuildNot(code_, lanes_.value(node_.operands[1]), ""), outside,
        [&] { code_.store(load(type, address(offset)), result); }, true);
    return code_.get(result);
  }

  void write() { code_.store(lanes_.value(node_.operands[2]), address_or(&Storage::sink)); }

  void read_runs() {
    const Type type = node_.results[0]->type;
    const auto length = static_cast<unsigned>(lanes_.count / node_.operands.size());
    const auto apart = static_cast<unsigned>(node_.immediate / bytes(type));
    std::vector<Values> members(node_.results.size());
    for (const Node* offset : node_.operands) {
      const Value first = address(offset);
      const Value whole =
          apart == 0 ? nullptr : load(LLVMVectorType(lanes_.type(type), length * apart), first);
      for (std::size_t i = 0; i < members.size(); ++i) {
        const std::uint64_t at = node_.layout[i];
        const auto source = [&](unsigned lane) { return lane * apart + at / bytes(type); };
        members[i].push_back(
            apart == 0
                ? code_.splat(load(lanes_.type(type), code_.advance(first, code_.u64(at))), length)
                : code_.shuffle(whole, nullptr, length, source));
      }
    }
    for (std::size_t i = 0; i < members.size(); ++i) {
      lanes_.define(*node_.results[i], code_.concatenate(members[i]));
    }
  }

  void write_runs() {
    const std::uint64_t size = bytes(node_.operands.back()->type);
    const bool has_gaps = node_.layout.size() * size < node_.immediate;
    const auto whole = [&] { store_runs(false); };
    const auto partly = [&] {
      if (lanes_.isa == Isa::avx512 || (lanes_.isa == Isa::avx2 && size >= 4)) {
        store_runs(true);
      } else {
        store_runs_by_lane();
      }
    };
    if (object_.space == Space::invocation) {
      const Value value = lanes_.vector(node_.operands[1]);
      const Value place = address(node_.operands[0]);
      code_.store(lanes_.blend(value, code_.load(LLVMTypeOf(value), place)), place);
    } else if (has_gaps || (lanes_.active != nullptr && lanes_.isa == Isa::avx512)) {
      partly();
    } else if (lanes_.active == nullptr) {
      whole();
    } else {
      code_.if_else(lanes_.all(lanes_.active), whole, partly);
    }
  }

  Value gather() {
    LLVMTypeRef type = lanes_.type(node_);
    if (includes(lanes_.isa, Isa::avx2) && bytes(node_.type) >= 4) {
      const Value pointers = addresses(bytes(node_.type));
      return code_.intrinsic("llvm.masked.gather", {type, LLVMTypeOf(pointers)},
                             {pointers, code_.u32(1), valid_lanes(), LLVMConstNull(type)});
    }
    LLVMTypeRef element = lanes_.type(node_.type);
    const Value results = lanes_.spill(LLVMConstNull(type), 1);
    for_each_address(lanes_, storage_, node_, [&](Value lane, Value place) {
      code_.store(load(element, place), lanes_.spilled(results, element, lane));
    });
    return code_.load(type, results);
  }

  void gather_elements() {
    constexpr unsigned side = 4;
    const Node* index = node_.operands[1];
    const Value base = address(node_.operands[0]);
    // Element 0 is valid if any is.
    const Value all = lanes_.vector(index);
    const Value indices = lanes_.spill(lanes_.blend(all, LLVMConstNull(LLVMTypeOf(all))), 0);
    LLVMTypeRef index_type = lanes_.type(index->type);
    LLVMTypeRef piece_type = LLVMVectorType(lanes_.type(node_.results[0]->type), side);

    // Each row has the pieces of every fourth lane, so transposing stays within 16 bytes.
    std::map<std::uint64_t, std::array<Values, side>> rows;
    for (const std::uint64_t member : node_.layout) rows[member / ir::gathered_piece];
    for (unsigned lane = 0; lane < lanes_.count; ++lane) {
      const Value own =
          code_.load(index_type, lanes_.spilled(indices, index_type, code_.u64(lane)));
      const Value element =
          code_.advance(base, code_.with(LLVMMul, code_.resize(own, 64), node_.immediate));
      for (auto& [piece, row] : rows) {
        const Value place = code_.advance(element, code_.u64(piece * ir::gathered_piece));
        row[lane % side].push_back(code_.load(piece_type, place));
      }
    }
    // Of each four numbers of `a` and then of `b`, it takes those at `first` and at `second`.
    const auto take = [&](Value a, Value b, unsigned first, unsigned second) {
      return code_.shuffle(a, b, lanes_.count, [&](unsigned i) {
        return i % side / 2 * lanes_.count + i / side * side + (i % 2 == 0 ? first : second);
      });
    };
    for (std::size_t i = 0; i < node_.results.size(); ++i) {
      const auto& row = rows[node_.layout[i] / ir::gathered_piece];
      const auto member = static_cast<unsigned>(node_.layout[i] % ir::gathered_piece / side);
      const auto pair = [&](unsigned upper) {
        const Value a = code_.concatenate(row[upper]);
        return take(a, code_.concatenate(row[upper + 1]), member & 2, member | 1);
      };
      const Value low = pair(0);
      lanes_.define(*node_.results[i], take(low, pair(2), member % 2, member % 2 + 2));
    }
  }

  void scatter() {
    const Type type = node_.operands[3]->type;
    const Value value = lanes_.vector(node_.operands[3]);
    if (lanes_.isa == Isa::avx512 && bytes(type) >= 4) {
      const Value pointers = addresses(bytes(type));
      code_.intrinsic("llvm.masked.scatter", {LLVMTypeOf(value), LLVMTypeOf(pointers)},
                      {value, pointers, code_.u32(1), valid_lanes()});
      return;
    }
    const Value values = lanes_.spill(value, 1);
    for_each_address(lanes_, storage_, node_,
                     [&](Value lane, Value place) { copy_element(values, type, lane, place); });
  }

  void prefetch() {
    constexpr std::uint64_t line_size = 64;
    // For reading, into the second-level cache, of data.
    const Values how{code_.u32(0), code_.u32(2), code_.u32(1)};
    for (std::uint64_t at = 0; at < node_.immediate; at += line_size) {
      const Value place = code_.advance(address(node_.operands[0]), code_.u64(at));
      code_.intrinsic("llvm.prefetch", {code_.pointer_type()}, {place, how[0], how[1], how[2]});
    }
  }

 private:
  Value address(const Node* offset) {
    return code_.advance(storage_.base(node_), lanes_.value(offset));
  }

  Value address_or(Value (Storage::*elsewhere)()) {
    const Value place = address(node_.operands[0]);
    if (node_.operands[1]->equals(1)) return place;
    return code_.select(lanes_.value(node_.operands[1]), place, (storage_.*elsewhere)());
  }

  Value load(LLVMTypeRef type, Value place) {
    const Value value = code_.load(type, place);
    LLVMSetVolatile(value, object_.coherent ? 1 : 0);
    return value;
  }

  void copy_element(Value array, Type type, Value lane, Value place) {
    LLVMTypeRef element = lanes_.type(type);
    code_.store(code_.load(element, lanes_.spilled(array, element, lane)), place);
  }

  Value valid_lanes() {
    return lanes_.to_condition(lanes_.among_active(lanes_.vector(node_.operands[1])));
  }

  /// In the form that becomes one instruction for each register: a base and 32-bit indices.
  Value addresses(unsigned size) {
    Value base = address(node_.operands[0]);
    Value index = lanes_.vector(node_.operands[2]);
    const unsigned unit = node_.immediate % size == 0 ? size : 1;
    const bool narrow = node_.operands[2]->type == Type::i32 && (unit != 1 || !object_.is_bound());
    index = code_.with(LLVMMul, narrow ? index : code_.resize(index, 64), node_.immediate / unit);
    if (narrow && object_.is_bound()) {
      // The machine's indices are signed. Starting from the middle reaches a whole binding.
      index = code_.with(LLVMXor, index, sign_bit(Type::i32));
      base = code_.advance(base, code_.u64(sign_bit(Type::i32) * unit));
    }
    // Otherwise LLVM may add the indices first, outside a loop, which makes them 64-bit pointers.
    base = LLVMBuildFreeze(code_, base, "");
    return code_.advance(base, index, code_.int_type(8 * unit));
  }

  [[nodiscard]] std::span<Node* const> offsets() const {
    return std::span(node_.operands).first(node_.operands.size() - node_.layout.size());
  }

  [[nodiscard]] std::span<Node* const> values() const {
    return std::span(node_.operands).last(node_.layout.size());
  }

  void store_runs(bool masked) {
    const Type type = values()[0]->type;
    const auto length = static_cast<unsigned>(lanes_.count / offsets().size());
    const auto apart = static_cast<unsigned>(node_.immediate / bytes(type));
    const auto member_at = [&](unsigned unit) {
      const auto found = std::ranges::find(node_.layout, unit % apart * bytes(type));
      return static_cast<unsigned>(found - node_.layout.begin());
    };
    Values members;
    for (const Node* value : values()) members.push_back(lanes_.vector(value));
    const Value all = code_.concatenate(members);

    unsigned first = 0;
    for (const Node* offset : offsets()) {
      const Value data = code_.shuffle(all, nullptr, length * apart, [&](unsigned unit) {
        return member_at(unit) % members.size() * lanes_.count + first + unit / apart;
      });
      if (masked) {
        const Value active = lanes_.active_mask();
        const Value mask = code_.shuffle(
            active, LLVMConstNull(LLVMTypeOf(active)), length * apart, [&](unsigned unit) {
              return member_at(unit) < members.size() ? first + unit / apart : lanes_.count;
            });
        code_.intrinsic("llvm.masked.store", {LLVMTypeOf(data), code_.pointer_type()},
                        {data, address(offset), code_.u32(1), lanes_.to_condition(mask)});
      } else {
        code_.store(data, address(offset));
      }
      first += length;
    }
  }

  void store_runs_by_lane() {
    const std::size_t length = lanes_.count / offsets().size();
    Values starts;
    for (const Node* offset : offsets()) starts.push_back(code_.splat(lanes_.value(offset), 1));
    Values arrays{lanes_.spill(code_.concatenate(starts), 0)};
    for (const Node* value : values()) {
      arrays.push_back(lanes_.spill(lanes_.vector(value), arrays.size()));
    }
    const Value base = storage_.base(node_);
    lanes_.for_each(lanes_.active_mask(), [&](Value lane) {
      LLVMTypeRef i64 = code_.int_type(64);
      const Value start =
          code_.load(i64, lanes_.spilled(arrays[0], i64, code_.with(LLVMUDiv, lane, length)));
      const Value within = code_.with(LLVMMul, code_.with(LLVMURem, lane, length), node_.immediate);
      const Value element = code_.advance(base, code_.binary(LLVMAdd, start, within));
      for (std::size_t i = 0; i < node_.layout.size(); ++i) {
        copy_element(arrays[i + 1], values()[i]->type, lane,
                     code_.advance(element, code_.u64(node_.layout[i])));
      }
    });
  }

  Lanes& lanes_;
  Code& code_;
  Storage& storage_;
  const Node& node_;
  const ir::Object& object_;
};

}  // namespace

void for_each_address(Lanes& lanes, Storage& storage, const Node& node,
                      const std::function<void(Value, Value)>& body) {
  const Code& code = lanes.code;
  const Value base = code.advance(storage.base(node), lanes.value(node.operands[0]));
  const Value indices = lanes.spill(lanes.vector(node.operands[2]), 0);
  LLVMTypeRef index_type = lanes.type(node.operands[2]->type);
  const Value valid = lanes.among_active(lanes.vector(node.operands[1]));
  const auto visit = [&](Value lane) {
    const Value index = code.load(index_type, lanes.spilled(indices, index_type, lane));
    body(lane, code.advance(base, code.with(LLVMMul, code.resize(index, 64), node.immediate)));
  };
  if (node.op != Op::atomic_by_lane || storage.object(node).space != Space::shared) {
    return lanes.for_each(valid, visit);
  }
  // An update that takes no lock is quicker than finding the next lane, so a full vector counts.
  const unsigned step = std::min(lanes.count, 8U);
  const auto in_order = [&] {
    lanes.code.count(code.u64(0), code.u64(lanes.count), step, [&](Value first) {
      for (unsigned i = 0; i < step; ++i) visit(code.with(LLVMAdd, first, i));
    });
  };
  lanes.code.if_else(lanes.all(valid), in_order, [&] { lanes.for_each(valid, visit); });
}

void emit_access(Lanes& lanes, Storage& storage, const Node& node) {
  Access access(lanes, storage, node);
  switch (node.op) {
    case Op::read: return lanes.define(node, access.read());
    case Op::write: return access.write();
    case Op::read_runs: return access.read_runs();
    case Op::write_runs: return access.write_runs();
    case Op::gather_elements: return access.gather_elements();
    case Op::prefetch: return access.prefetch();
    case Op::gather: return lanes.define(node, access.gather());
    default: return access.scatter();
  }
}

}  // namespace heddle::cpu::emit
