// Marks every id that the entry point reaches, then copies the instructions that define or describe
// marked ids. Unsupported resources are judged by use, so declaring one costs nothing.
#include "isolate.hpp"

#include <algorithm>
#include <array>

#include "limits.hpp"

namespace heddle::sdk::shader {
namespace {

/// Capabilities and extensions that serve only what the front end refuses or removes.
constexpr std::array idle_capabilities = {spv::CapabilityImageGatherExtended,
                                          spv::CapabilityStorageImageMultisample,
                                          spv::CapabilitySampledImageArrayDynamicIndexing,
                                          spv::CapabilityStorageImageArrayDynamicIndexing,
                                          spv::CapabilityImageCubeArray,
                                          spv::CapabilitySparseResidency,
                                          spv::CapabilityMinLod,
                                          spv::CapabilitySampled1D,
                                          spv::CapabilityImage1D,
                                          spv::CapabilitySampledCubeArray,
                                          spv::CapabilitySampledBuffer,
                                          spv::CapabilityImageBuffer,
                                          spv::CapabilityImageMSArray,
                                          spv::CapabilityStorageImageExtendedFormats,
                                          spv::CapabilityImageQuery,
                                          spv::CapabilityStorageImageReadWithoutFormat,
                                          spv::CapabilityStorageImageWriteWithoutFormat,
                                          spv::CapabilityInt64ImageEXT,
                                          spv::CapabilityRuntimeDescriptorArray,
                                          spv::CapabilityPhysicalStorageBufferAddresses,
                                          spv::CapabilityRayQueryKHR,
                                          spv::CapabilityRayTracingKHR,
                                          spv::CapabilityRayTraversalPrimitiveCullingKHR,
                                          spv::CapabilityCooperativeMatrixNV};

constexpr std::array<std::string_view, 6> idle_extensions = {"SPV_EXT_shader_image_int64",
                                                             "SPV_EXT_physical_storage_buffer",
                                                             "SPV_KHR_physical_storage_buffer",
                                                             "SPV_KHR_ray_query",
                                                             "SPV_KHR_ray_tracing",
                                                             "SPV_NV_cooperative_matrix"};

/// The unsupported feature that a declaration brings in by itself, or null.
const char* own_unsupported_feature(const Node& node) {
  switch (node.opcode()) {
    case spv::OpTypeImage: return "images";
    case spv::OpTypeSampler: return "samplers";
    case spv::OpTypeSampledImage: return "samplers and sampled images";
    case spv::OpTypeRayQueryKHR:
    case spv::OpTypeAccelerationStructureKHR: return "ray queries";
    case spv::OpTypeCooperativeMatrixNV: return "cooperative matrices";
    case spv::OpTypePointer:
      return node[1] == spv::StorageClassPhysicalStorageBuffer ? "buffer references" : nullptr;
    default: return nullptr;
  }
}

std::string_view stage_name(std::uint32_t model) {
  switch (model) {
    case spv::ExecutionModelVertex: return "a vertex shader";
    case spv::ExecutionModelTessellationControl:
    case spv::ExecutionModelTessellationEvaluation: return "a tessellation shader";
    case spv::ExecutionModelGeometry: return "a geometry shader";
    case spv::ExecutionModelFragment: return "a fragment shader";
    case spv::ExecutionModelKernel: return "an OpenCL kernel";
    default: return "a mesh or ray-tracing shader";
  }
}

const Node& find_entry_point(const Module& module, std::string_view name) {
  constexpr std::size_t longest_list = 200;
  const Node* other_stage = nullptr;
  std::string names;
  for (const Node& node : module.declarations()) {
    if (node.opcode() != spv::OpEntryPoint) continue;
    if (node.string(2) == name) {
      if (node[0] == spv::ExecutionModelGLCompute) return node;
      other_stage = &node;
    } else if (names.size() < longest_list) {
      names += fmt::format("{}'{:.60}'", names.empty() ? "" : ", ", node.string(2));
    }
  }
  if (other_stage != nullptr) {
    throw Error(HEDDLE_STATUS_UNSUPPORTED,
                fmt::format("{}: '{}' is {}, not a compute shader", module.source_name(), name,
                            stage_name((*other_stage)[0])));
  }
  throw Error(HEDDLE_STATUS_COMPILE_FAILED,
              fmt::format("{}: there is no entry point '{}'; the module has {}",
                          module.source_name(), name, names.empty() ? "none" : names));
}

Words expand_decoration_groups(const Module& module) {
  std::unordered_map<Id, std::vector<const Node*>> groups;
  Words words = module.header();
  const auto apply = [&](Id group, spv::Op opcode, std::span<const std::uint32_t> target) {
    for (const Node* decoration : groups[group]) {
      Words operands(target.begin(), target.end());
      for (const std::uint32_t word : decoration->operands(1)) operands.push_back(word);
      append(words, opcode, operands);
      limits::module_size.check(words.size() * sizeof words[0], module.source_name());
    }
  };
  for (const Node& node : module.nodes()) {
    if (node.opcode() == spv::OpDecorate &&
        module.definition(node[0]).opcode() == spv::OpDecorationGroup) {
      groups[node[0]].push_back(&node);
    } else if (node.opcode() == spv::OpGroupDecorate) {
      for (const Id& target : node.operands(1)) apply(node[0], spv::OpDecorate, {&target, 1});
    } else if (node.opcode() == spv::OpGroupMemberDecorate) {
      for (auto pairs = node.operands(1); pairs.size() >= 2; pairs = pairs.subspan(2)) {
        apply(node[0], spv::OpMemberDecorate, pairs.first(2));
      }
    } else {
      append(words, node);
    }
  }
  return words;
}

class Isolator {
 public:
  Isolator(const Module& module, std::string_view entry_point)
      : module_(module),
        entry_(find_entry_point(module, entry_point)),
        live_(module.bound()),
        unsupported_(module.bound()) {
    find_unsupported();
    mark_from(entry_[1]);
    mark_parameters();
  }

  [[nodiscard]] Words sweep() const {
    Words words = module_.header();
    append(words, spv::OpCapability, {spv::CapabilityShader});
    bool in_dead_function = false;
    for (const Node& node : module_.nodes()) {
      if (node.opcode() == spv::OpFunction) in_dead_function = !live_[node.result];
      if (in_dead_function) {
        in_dead_function = node.opcode() != spv::OpFunctionEnd;
      } else if (&node == &entry_) {
        append_entry_point(words);
      } else if (node.opcode() == spv::OpMemoryModel &&
                 node[0] == spv::AddressingModelPhysicalStorageBuffer64) {
        append(words, spv::OpMemoryModel, {spv::AddressingModelLogical, node[1]});
      } else if (keeps(node)) {
        append(words, node);
      }
    }
    return words;
  }

 private:
  void find_unsupported() {
    for (const Node& node : module_.declarations()) {
      if (node.opcode() == spv::OpTypeForwardPointer) unsupported_[node[0]] = "buffer references";
      if (node.result == 0) continue;
      const char* feature = own_unsupported_feature(node);
      unsupported_[node.result] = feature != nullptr ? feature : unsupported_[culprit(node)];
    }
  }

  /// An operand that belongs to an unsupported feature, or 0.
  [[nodiscard]] Id culprit(const Node& node) const {
    for (const Id id : node.ids) {
      if (unsupported_[id] != nullptr) return id;
    }
    return unsupported_[node.type] != nullptr ? node.type : 0;
  }

  [[nodiscard]] bool is_debug_info(const Node& node) const {
    if (node.opcode() != spv::OpExtInst) return false;
    const std::string_view set = module_.definition(node[2]).string(1);
    return set.find("DebugInfo") != std::string_view::npos ||
           (set.starts_with("NonSemantic.") && set != "NonSemantic.DebugPrintf");
  }

  void mark_from(Id root) {
    std::vector<Id> pending;
    const auto reach = [&](Id id) {
      if (id != 0 && !live_[id]) pending.push_back(id);
      live_[id] = true;
    };
    const auto reach_operands = [&](const Node& node) {
      reach(node.type);
      for (const Id id : node.ids) reach(id);
    };
    reach(root);
    while (!pending.empty()) {
      const Node& definition = module_.definition(pending.back());
      pending.pop_back();
      if (definition.opcode() != spv::OpFunction) {
        reach_operands(definition);
        continue;
      }
      const auto function = module_.function(definition.result);
      refuse_unsupported(function);
      for (const Node& node : function) {
        if (is_debug_info(node)) continue;
        live_[node.result] = true;
        reach_operands(node);
      }
    }
  }

  /// Points at a statement where it can, since local variables have no line of their own.
  void refuse_unsupported(std::span<const Node> function) const {
    const Node* user = nullptr;
    for (const Node& node : function) {
      if (culprit(node) == 0 || is_debug_info(node)) continue;
      user = &node;
      if (node.opcode() != spv::OpVariable) break;
    }
    if (user == nullptr) return;
    const Id id = culprit(*user);
    const std::string_view name = module_.name(id);
    throw Error(HEDDLE_STATUS_UNSUPPORTED,
                fmt::format("{}: {} are not supported{}", module_.location(*user), unsupported_[id],
                            name.empty() ? "" : fmt::format(" ('{}')", name)));
  }

  /// Keeps what a user may give a value for, used or not, and what the execution modes need.
  void mark_parameters() {
    // An entry point has one push-constant block at most.
    bool has_push_constants = std::ranges::any_of(module_.declarations(), [&](const Node& node) {
      return is_variable(node, spv::StorageClassPushConstant) && live_[node.result];
    });
    for (const Node& node : module_.declarations()) {
      if (node.opcode() == spv::OpExecutionModeId && node[0] == entry_[1]) {
        for (const Id id : node.ids) mark_from(id);
      }
      if (node.result == 0 || unsupported_[node.result] != nullptr) continue;
      // glslang passes one of these along with each HLSL buffer that could have a counter.
      if (module_.name(node.result).ends_with("@count")) continue;
      const auto decoration = [&](spv::Decoration kind) {
        return module_.decoration(node.result, kind);
      };
      if (is_variable(node, spv::StorageClassPushConstant) && !has_push_constants) {
        has_push_constants = true;
        mark_from(node.result);
      } else if ((is_buffer(node) && decoration(spv::DecorationBinding)) ||
                 decoration(spv::DecorationSpecId) || node.opcode() == spv::OpString ||
                 decoration(spv::DecorationBuiltIn) == spv::BuiltInWorkgroupSize) {
        mark_from(node.result);
      }
    }
  }

  [[nodiscard]] bool keeps(const Node& node) const {
    switch (node.opcode()) {
      case spv::OpCapability:
        return node[0] != spv::CapabilityShader &&
               std::ranges::count(idle_capabilities, static_cast<spv::Capability>(node[0])) == 0;
      case spv::OpExtension: return std::ranges::count(idle_extensions, node.string(0)) == 0;
      case spv::OpEntryPoint:
      case spv::OpTypeForwardPointer: return false;
      case spv::OpName:
      case spv::OpMemberName:
      case spv::OpDecorate:
      case spv::OpDecorateId:
      case spv::OpDecorateString:
      case spv::OpMemberDecorate:
      case spv::OpMemberDecorateString:
        return std::ranges::all_of(node.ids, [&](Id id) { return live_[id]; });
      case spv::OpExecutionMode:
      case spv::OpExecutionModeId: return node[0] == entry_[1];
      default: return node.result == 0 || live_[node.result];
    }
  }

  void append_entry_point(Words& words) const {
    const std::size_t interface = entry_.after_string(2);
    const auto start = entry_.operands().first(interface);
    Words operands(start.begin(), start.end());
    for (const Id variable : entry_.operands(interface)) {
      if (live_[variable]) operands.push_back(variable);
    }
    append(words, spv::OpEntryPoint, operands);
  }

  const Module& module_;
  const Node& entry_;
  std::vector<bool> live_;
  /// The name of the unsupported feature that each declaration needs, or null.
  std::vector<const char*> unsupported_;
};

}  // namespace

Module isolate(Module module, std::string_view entry_point) {
  if (std::ranges::count(module.declarations(), spv::OpDecorationGroup, &Node::opcode) != 0) {
    module = Module(expand_decoration_groups(module), module.source_name());
  }
  return {Isolator(module, entry_point).sweep(), module.source_name()};
}

}  // namespace heddle::sdk::shader
