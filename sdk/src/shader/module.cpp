#include "module.hpp"

#include <algorithm>
#include <cstring>
#include <memory>
#include <tuple>

#include <spirv-tools/libspirv.h>

#include "limits.hpp"

namespace heddle::sdk::shader {
namespace {

constexpr std::uint32_t spirv_1_0 = 0x10000;
constexpr std::uint32_t spirv_1_6 = 0x10600;
constexpr std::uint32_t no_member = 0xFFFFFF;
constexpr std::size_t longest_reason = 400;

using Context = std::unique_ptr<spv_context_t, decltype(&spvContextDestroy)>;
using Diagnostic = std::unique_ptr<spv_diagnostic_t, decltype(&spvDiagnosticDestroy)>;

Context make_context(const Words& words) {
  const bool newest = words[version_word] >= spirv_1_6;
  return {spvContextCreate(newest ? SPV_ENV_VULKAN_1_3 : SPV_ENV_VULKAN_1_2), spvContextDestroy};
}

std::string_view first_line(const Diagnostic& diagnostic) {
  const std::string_view text = diagnostic ? diagnostic->error : "unknown cause";
  return text.substr(0, std::min(text.find('\n'), longest_reason));
}

std::uint64_t decoration_key(Id id, std::uint32_t member, std::uint32_t kind) {
  return std::uint64_t{id} << 40 | std::uint64_t{member & no_member} << 16 | (kind & 0xFFFF);
}

bool is_used_id(spv_operand_type_t type) {
  return type == SPV_OPERAND_TYPE_ID || type == SPV_OPERAND_TYPE_SCOPE_ID ||
         type == SPV_OPERAND_TYPE_MEMORY_SEMANTICS_ID;
}

/// What the parser does not know may be newer than it is, rather than wrong.
[[noreturn]] void refuse_unparsed(const Module& module, std::size_t index,
                                  std::string_view reason) {
  constexpr std::uint32_t cooperative_matrix_khr = 6022;
  std::string extensions;
  for (const Node& node : module.nodes()) {
    if (node.opcode() != spv::OpExtension || extensions.size() > longest_reason) continue;
    extensions +=
        fmt::format("{}{:.60}", extensions.empty() ? "; the module uses " : ", ", node.string(0));
  }
  const auto rest = module.nodes().subspan(index);
  if (rest.empty() || rest[0].opcode() != spv::OpCapability || rest[0].operands().size() != 1) {
    module.invalid(fmt::format("{}{}", reason, extensions));
  }
  throw Error(HEDDLE_STATUS_UNSUPPORTED,
              rest[0][0] == cooperative_matrix_khr
                  ? module.source_name() + ": cooperative matrices are not supported"
                  : fmt::format("{}: SPIR-V capability {} is not supported{}", module.source_name(),
                                rest[0][0], extensions));
}

}  // namespace

Words read_words(std::string_view bytes, std::string_view name) {
  const auto refuse = [&](std::string_view reason, heddle_status status) {
    throw Error(status, fmt::format("{}: {}", name, reason));
  };
  limits::module_size.check(bytes.size(), name);
  if (bytes.empty()) refuse("the file is empty", HEDDLE_STATUS_COMPILE_FAILED);
  Words words((bytes.size() + 3) / 4);
  std::memcpy(words.data(), bytes.data(), bytes.size());
  if (words[0] == __builtin_bswap32(spv::MagicNumber)) {
    for (std::uint32_t& word : words) word = __builtin_bswap32(word);
  }
  if (words[0] != spv::MagicNumber) {
    refuse("not a SPIR-V module: the magic number is wrong", HEDDLE_STATUS_COMPILE_FAILED);
  }
  if (bytes.size() % 4 != 0 || words.size() <= header_words) {
    refuse(fmt::format("truncated SPIR-V: the module ends after {} bytes", bytes.size()),
           HEDDLE_STATUS_COMPILE_FAILED);
  }
  if (const std::uint32_t version = words[version_word];
      version < spirv_1_0 || version > spirv_1_6) {
    refuse(fmt::format("SPIR-V {}.{} is not supported, only 1.0 to 1.6", version >> 16,
                       version >> 8 & 0xFF),
           HEDDLE_STATUS_UNSUPPORTED);
  }
  return words;
}

Module::Module(Words words, std::string name)
    : words_(std::move(words)), source_name_(std::move(name)) {
  if (words_.size() < header_words) invalid("it has no header");
  limits::module_size.check(words_.size() * sizeof(std::uint32_t), source_name_);
  limits::id_bound.check(bound(), source_name_);
  parse();
  index();
}

void Module::parse() {
  try {
    for (const Instruction instruction : Instructions(words_)) nodes_.push_back({instruction});
  } catch (const Error& failure) {
    throw Error(failure.status(), source_name_ + ": " + failure.what());
  }

  // With room for every word, the nodes' spans stay valid and the callback cannot throw.
  used_ids_.reserve(words_.size());
  struct Cursor {
    Node* node;
    std::vector<Id>& ids;
  } cursor{nodes_.data(), used_ids_};
  const auto on_instruction = [](void* context, const spv_parsed_instruction_t* parsed) {
    auto& [node, ids] = *static_cast<Cursor*>(context);
    const std::size_t first = ids.size();
    for (const auto& operand : std::span(parsed->operands, parsed->num_operands)) {
      if (is_used_id(operand.type)) ids.push_back(parsed->words[operand.offset]);
    }
    node->type = parsed->type_id;
    node->result = parsed->result_id;
    node->ids = std::span(ids).subspan(first);
    ++node;
    return SPV_SUCCESS;
  };
  spv_diagnostic raw = nullptr;
  const spv_result_t result = spvBinaryParse(make_context(words_).get(), &cursor, words_.data(),
                                             words_.size(), nullptr, on_instruction, &raw);
  const Diagnostic diagnostic(raw, spvDiagnosticDestroy);
  if (result != SPV_SUCCESS)
    refuse_unparsed(*this, cursor.node - nodes_.data(), first_line(diagnostic));
}

void Module::index() {
  definitions_.resize(bound());
  code_start_ = std::ranges::find(nodes_, spv::OpFunction, &Node::opcode) - nodes_.begin();
  const Node* function_start = nullptr;
  Id file = 0;
  std::uint32_t line = 0;
  for (Node& node : nodes_) {
    if (node.result >= bound()) invalid("an id is above the module's bound");
    if (node.result != 0) definitions_[node.result] = &node;
    switch (node.opcode()) {
      case spv::OpName: names_[node[0]] = node.string(1); break;
      case spv::OpDecorate:
        decorations_[decoration_key(node[0], no_member, node[1])] = node.operands(2);
        break;
      case spv::OpMemberDecorate:
        decorations_[decoration_key(node[0], node[1], node[2])] = node.operands(3);
        break;
      case spv::OpLine:
        file = node[0];
        line = node[1];
        break;
      case spv::OpFunction:
        if (function_start != nullptr) invalid("a function starts inside another");
        function_start = &node;
        break;
      case spv::OpFunctionEnd:
        if (function_start == nullptr) invalid("a function ends without a start");
        functions_[function_start->result] = {function_start, &node + 1};
        function_start = nullptr;
        break;
      default: break;
    }
    node.file = file;
    node.line = line;
  }
  if (function_start != nullptr || functions_.empty()) {
    throw Error(HEDDLE_STATUS_COMPILE_FAILED,
                source_name_ + ": truncated SPIR-V: the module ends before its code does");
  }
  // Lets a table with an entry for each id be indexed by any operand.
  for (const Node& node : nodes_) {
    if (node.type != 0) std::ignore = definition(node.type);
    for (const Id id : node.ids) std::ignore = definition(id);
  }
}

std::span<const Node> Module::function(Id id) const {
  const auto found = functions_.find(id);
  if (found == functions_.end()) invalid(fmt::format("id {} is not a function", id));
  return found->second;
}

const Node& Module::entry_point() const {
  const auto found = std::ranges::find(nodes_, spv::OpEntryPoint, &Node::opcode);
  if (found == nodes_.end()) invalid("it has no entry point");
  return *found;
}

const Node& Module::definition(Id id) const {
  if (id >= definitions_.size() || definitions_[id] == nullptr) {
    invalid(fmt::format("id {} is never defined, as if the module were truncated", id));
  }
  return *definitions_[id];
}

const Node& Module::pointee(const Node& variable) const {
  const Node& pointer = definition(variable.type);
  if (pointer.opcode() != spv::OpTypePointer) invalid("a variable's type is not a pointer");
  return definition(pointer[2]);
}

std::uint64_t Module::bits(Id constant) const {
  const Node& node = definition(constant);
  switch (node.opcode()) {
    case spv::OpConstantTrue:
    case spv::OpSpecConstantTrue: return 1;
    case spv::OpConstant:
    case spv::OpSpecConstant: {
      const std::uint32_t width = definition(node.type)[1];
      return width > 32 ? std::uint64_t{node[3]} << 32 | node[2] : truncate(node[2], width);
    }
    default: return 0;
  }
}

std::uint64_t Module::count(Id constant) const {
  const Node& type = definition(definition(constant).type);
  const bool is_signed = type.opcode() == spv::OpTypeInt && type[2] != 0;
  return is_signed && sign_extend(bits(constant), type[1]) < 0 ? 0 : bits(constant);
}

std::string_view Module::name(Id id) const {
  const auto found = names_.find(id);
  return found == names_.end() ? std::string_view() : found->second;
}

std::optional<std::uint32_t> Module::decoration(Id id, spv::Decoration kind) const {
  return member_decoration(id, no_member, kind);
}

std::optional<std::uint32_t> Module::member_decoration(Id type, std::uint32_t member,
                                                       spv::Decoration kind) const {
  const auto found = decorations_.find(decoration_key(type, member, kind));
  if (found == decorations_.end()) return std::nullopt;
  return found->second.empty() ? 0 : found->second[0];
}

void Module::redecorate(Id id, spv::Decoration kind, std::uint32_t literal) {
  words_[decorations_.at(decoration_key(id, no_member, kind)).data() - words_.data()] = literal;
}

std::string Module::location(const Node& node) const {
  if (node.line == 0) return source_name_;
  return fmt::format("{}:{}", definition(node.file).string(1), node.line);
}

void Module::invalid(std::string_view reason) const {
  throw Error(HEDDLE_STATUS_COMPILE_FAILED,
              fmt::format("{}: invalid SPIR-V: {}", source_name_, reason));
}

std::optional<Fault> find_fault(const Module& module, Rules rules) {
  const std::unique_ptr<spv_validator_options_t, decltype(&spvValidatorOptionsDestroy)> options(
      spvValidatorOptionsCreate(), spvValidatorOptionsDestroy);
  spvValidatorOptionsSetScalarBlockLayout(options.get(), true);
  spvValidatorOptionsSetWorkgroupScalarBlockLayout(options.get(), true);
  spvValidatorOptionsSetAllowLocalSizeId(options.get(), true);
  if (rules == Rules::before_hlsl_legalisation) {
    spvValidatorOptionsSetBeforeHlslLegalization(options.get(), true);
    spvValidatorOptionsSetSkipBlockLayout(options.get(), true);
  }
  // Making the names unique takes quadratic time.
  spvValidatorOptionsSetFriendlyNames(options.get(), false);

  spv_const_binary_t binary{module.words().data(), module.words().size()};
  spv_diagnostic raw = nullptr;
  const spv_result_t result =
      spvValidateWithOptions(make_context(module.words()).get(), options.get(), &binary, &raw);
  const Diagnostic diagnostic(raw, spvDiagnosticDestroy);
  if (result == SPV_SUCCESS) return std::nullopt;
  // The validator counts instructions from 1.
  const std::size_t index = diagnostic ? diagnostic->position.index - 1 : module.nodes().size();
  const std::string where =
      index < module.nodes().size() ? module.location(module.nodes()[index]) : module.source_name();
  return Fault{where, std::string(first_line(diagnostic))};
}

}  // namespace heddle::sdk::shader
