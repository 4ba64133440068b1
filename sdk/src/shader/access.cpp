// Each instruction marks the pointers that it reads or writes through, and the marks flow back to
// where each pointer came from. An instruction not known here is taken to do both. Marks on values
// that are not pointers never reach a variable, so nothing needs to look at types.
#include "access.hpp"

#include <heddle/abi/description.h>

namespace heddle::sdk::shader {
namespace {

constexpr std::uint8_t read = HEDDLE_ACCESS_READ;
constexpr std::uint8_t write = HEDDLE_ACCESS_WRITE;

}  // namespace

Accesses::Accesses(const Module& module) : access_(module.bound()), named_(module.bound()) {
  Id function = 0;
  for (const Node& node : module.code()) {
    if (node.opcode() == spv::OpFunction) function = node.result;
    for (const Id id : node.ids) named_[id] = true;
    visit(module, function, node);
  }
  propagate();
}

void Accesses::visit(const Module& module, Id function, const Node& node) {
  const auto mark = [&](std::span<const Id> ids, std::uint8_t access) {
    for (const Id id : ids) access_[id] |= access;
  };
  switch (node.opcode()) {
    // A length says nothing of the contents, so an output that is asked for it stays write-only.
    case spv::OpArrayLength: break;
    case spv::OpLoad:
    case spv::OpAtomicLoad:
    case spv::OpPtrEqual:
    case spv::OpPtrNotEqual:
    case spv::OpPtrDiff: mark(node.ids, read); break;
    case spv::OpStore:
    case spv::OpAtomicStore:
      access_[node[0]] |= write;
      // A pointer that is stored can be used for anything.
      mark(node.ids.subspan(1), read | write);
      break;
    case spv::OpCopyMemory:
      access_[node[0]] |= write;
      access_[node[1]] |= read;
      break;
    // The second result of `modf` and `frexp`.
    case spv::OpExtInst: mark(node.ids, write); break;
    case spv::OpAccessChain:
    case spv::OpInBoundsAccessChain: visit_chain(module, node); break;
    case spv::OpPtrAccessChain:
    case spv::OpCopyObject:
    case spv::OpSelect:
    case spv::OpPhi: sources_[node.result].assign(node.ids.begin(), node.ids.end()); break;
    case spv::OpReturnValue: sources_[function].push_back(node[0]); break;
    case spv::OpFunctionCall: {
      sources_[node.result].push_back(node[2]);
      auto parameter = module.function(node[2]).begin();
      for (const Id argument : node.operands(3)) {
        do {
          ++parameter;
        } while (parameter->opcode() != spv::OpFunctionParameter);
        sources_[parameter->result].push_back(argument);
      }
      break;
    }
    default: mark(node.ids, read | write);
  }
}

void Accesses::visit_chain(const Module& module, const Node& chain) {
  const Node& base = module.definition(chain[2]);
  if (is_buffer(base) && is_array(module.pointee(base)) && chain.ids.size() > 1 &&
      module.definition(chain[3]).opcode() == spv::OpConstant) {
    elements_[base.result].push_back({module.bits(chain[3]), chain.result});
  } else {
    sources_[chain.result].push_back(base.result);
  }
}

void Accesses::propagate() {
  std::vector<Id> pending;
  for (const auto& [pointer, sources] : sources_) pending.push_back(pointer);
  while (!pending.empty()) {
    const Id pointer = pending.back();
    pending.pop_back();
    for (const Id source : sources_[pointer]) {
      if ((access_[pointer] & ~access_[source]) == 0) continue;
      access_[source] |= access_[pointer];
      pending.push_back(source);
    }
  }
}

std::vector<std::uint32_t> Accesses::of(Id variable, std::size_t length) const {
  std::uint32_t to_all = access_[variable];
  std::vector<std::uint32_t> blocks(length);
  if (const auto found = elements_.find(variable); found != elements_.end()) {
    for (const auto [index, pointer] : found->second) {
      (index < length ? blocks[index] : to_all) |= access_[pointer];
    }
  }
  for (std::uint32_t& access : blocks) {
    access |= to_all;
    if (access == 0 && named_[variable]) access = read;
  }
  return blocks;
}

}  // namespace heddle::sdk::shader
