#include "print.hpp"

#include <map>
#include <set>

#include <fmt/format.h>

namespace heddle::random {
namespace {

using fmt::format;

template <class Enum>
std::string_view pick(Enum which, std::initializer_list<std::string_view> names, Enum first = {}) {
  return names.begin()[static_cast<int>(which) - static_cast<int>(first)];
}

std::string name(Type type, std::uint32_t width = 1) {
  if (width > 1) return format("{}{}vec{}", is_signed(type) ? 'i' : 'u', bits(type), width);
  return std::string(pick(type, {"uint8_t", "int8_t", "uint16_t", "int16_t", "uint", "int",
                                 "uint64_t", "int64_t", "bool"}));
}

std::string_view name(BuiltIn which) {
  return pick(which, {"gl_LocalInvocationIndex",
                      "gl_LocalInvocationID.x",
                      "gl_LocalInvocationID.y",
                      "gl_LocalInvocationID.z",
                      "gl_GlobalInvocationID.x",
                      "gl_GlobalInvocationID.y",
                      "gl_GlobalInvocationID.z",
                      "gl_SubgroupInvocationID",
                      "gl_SubgroupID",
                      "gl_WorkGroupID.x",
                      "gl_WorkGroupID.y",
                      "gl_WorkGroupID.z",
                      "gl_NumWorkGroups.x",
                      "gl_NumWorkGroups.y",
                      "gl_NumWorkGroups.z",
                      "gl_SubgroupSize",
                      "gl_NumSubgroups",
                      "p0",
                      "p1",
                      "p2",
                      "p3"});
}

/// As it appears in the names of atomic and subgroup functions.
std::string_view suffix(Op op) {
  if (op >= Op::exchange) return op == Op::exchange ? "Exchange" : "CompSwap";
  return pick(op, {"Add", "", "Mul", "And", "Or", "Xor", "Min", "Max"}, Op::add);
}

std::string literal(Type type, Value value) {
  if (type == Type::boolean) return value != 0 ? "true" : "false";
  if (type == Type::u32) return format("{}u", value);
  if (type == Type::i32 && value < 0x80000000) return format("{}", value);
  return bits(type) == 64 ? format("{}({:#x}ul)", name(type), value)
                          : format("{}({:#x}u)", name(type), value & ((1ULL << bits(type)) - 1));
}

class Printer {
 public:
  explicit Printer(const Program& program) : program_(program) {}

  std::string run() {
    // Callers come later, so going backwards finds the functions in use before printing them.
    std::string functions;
    called_.insert(program_.functions.size() - 1);
    for (std::size_t i = program_.functions.size(); i-- > 0;) {
      if (called_.contains(i)) functions.insert(0, function(i));
    }
    std::string text = "#version 450\n";
    for (const char* extension : {"8bit_storage", "16bit_storage", "explicit_arithmetic_types"}) {
      text += format("#extension GL_EXT_shader_{} : require\n", extension);
    }
    for (const std::string& extension : extensions_) {
      text += format("#extension GL_{} : require\n", extension);
    }
    text +=
        format("layout(local_size_x = {}, local_size_y = {}, local_size_z = {}) in;\n",
               program_.workgroup_size[0], program_.workgroup_size[1], program_.workgroup_size[2]);
    text += "layout(push_constant) uniform Push { uint p0, p1, p2, p3; };\n";
    text += declarations(std::nullopt, "");
    for (const std::string& helper : helpers_) text += helper;
    return text + functions;
  }

 private:
  std::string variable(std::size_t index) {
    variables_.insert(index);
    return format("v{}", index);
  }

  std::string element(std::size_t index, const std::vector<Expression>& operands, bool whole) {
    const Array& array = program_.arrays[index];
    arrays_.insert(index);
    std::string text = format("a{}[{}]", index, print(operands[0]));
    if (array.width == 1) return text;
    // The constructor makes it a load of the whole vector.
    if (whole) text = format("{}({})", name(array.type, array.width), text);
    return format("{}[{}]", text, print(operands[1]));
  }

  /// A divisor that may be unsafe is tested in a function, so inactive lanes hold zeros there.
  std::string division(const Expression& e, const std::string& a, const std::string& b) {
    const char sign = e.op == Op::divide ? '/' : '%';
    const Expression& divisor = e.operands[1];
    if (divisor.op == Op::constant && divisor.value != 0 && divisor.value != wrap(e.type, ~0ULL)) {
      return format("({} {} {})", a, sign, b);
    }
    const std::string helper = format("{}_{}", sign == '/' ? "divide" : "modulo", name(e.type));
    helpers_.insert(format(
        "{0} {1}({0} a, {0} b) {{ if (b == {0}(0) || b == ~{0}(0)) return a; return a {2} b; }}\n",
        name(e.type), helper, sign));
    return format("{}({}, {})", helper, a, b);
  }

  std::string operation(const Expression& e, const std::vector<std::string>& x) {
    switch (e.op) {
      case Op::convert: return format("{}({})", name(e.type), x[0]);
      case Op::negate:
        // spirv-opt 2023.1 turns -(x / c) into x / -c, for unsigned numbers too.
        if (!is_signed(e.type)) return format("(~{} + {}(1))", x[0], name(e.type));
        return format("(-{})", x[0]);
      case Op::complement: return format("(~{})", x[0]);
      case Op::logical_not: return format("(!{})", x[0]);
      case Op::abs: return format("abs({})", x[0]);
      case Op::reverse: return format("bitfieldReverse({})", x[0]);
      case Op::bit_count:
      case Op::find_lsb:
      case Op::find_msb:
        return format("{}({}({}))", name(e.type),
                      pick(e.op, {"bitCount", "findLSB", "findMSB"}, Op::bit_count), x[0]);
      case Op::min: return format("min({}, {})", x[0], x[1]);
      case Op::max: return format("max({}, {})", x[0], x[1]);
      case Op::clamp: return format("clamp({}, {}, {})", x[0], x[1], x[2]);
      case Op::select: return format("({} ? {} : {})", x[0], x[1], x[2]);
      case Op::divide:
      case Op::modulo: return division(e, x[0], x[1]);
      case Op::shift_left:
      case Op::shift_right: {
        const Expression& count = e.operands[1];
        return format("({} {} {})", x[0], e.op == Op::shift_left ? "<<" : ">>",
                      count.op == Op::constant ? format("{}", count.value % bits(e.type))
                                               : format("({} & {}u)", x[1], bits(e.type) - 1));
      }
      case Op::float_product:
        return format("uint(float({} & 1023u) * float({} & 1023u) + float({} & 1023u))", x[0], x[1],
                      x[2]);
      default:
        return format("({} {} {})", x[0],
                      e.op < Op::less ? pick(e.op, {"+", "-", "*", "&", "|", "^"}, Op::add)
                                      : pick(e.op, {"<", "<=", "==", "!=", "&&", "||"}, Op::less),
                      x[1]);
    }
  }

  std::string print(const Expression& e) {
    switch (e.op) {
      case Op::constant: return literal(e.type, e.value);
      case Op::variable: return variable(e.value);
      case Op::built_in: {
        const std::string_view text = name(static_cast<BuiltIn>(e.value));
        if (text.find("Subgroup") != text.npos) extensions_.insert("KHR_shader_subgroup_basic");
        return std::string(text);
      }
      case Op::length: arrays_.insert(e.value); return format("uint(a{}.length())", e.value);
      case Op::load:
        return element(e.value, e.operands,
                       program_.arrays[e.value].space == Space::input && e.value % 2 == 0);
      default: return operation(e, print(e.operands));
    }
  }

  std::vector<std::string> print(const std::vector<Expression>& expressions) {
    std::vector<std::string> texts;
    texts.reserve(expressions.size());
    for (const Expression& e : expressions) texts.push_back(print(e));
    return texts;
  }

  std::string from_other_lane(const Statement& s, const std::string& x, const std::string& n) {
    helpers_.insert(
        "bool present(uint lane) {\n  uvec4 lanes = subgroupBallot(true);\n"
        "  return lane < gl_SubgroupSize && subgroupBallotBitExtract(lanes, lane);\n}\n");
    const auto read = [&](const std::string& source, std::string_view function,
                          const std::string& arguments) {
      return format("{}(present({})) * subgroup{}({}{})", name(s.operands[0].type), source,
                    function, x, arguments);
    };
    const std::string self = "gl_SubgroupInvocationID";
    const std::string lane = format("{} % gl_SubgroupSize", n);
    switch (s.subgroup_op) {
      case SubgroupOp::shuffle: return read(lane, "Shuffle", ", " + lane);
      case SubgroupOp::shuffle_xor: return read(self + " ^ " + n, "ShuffleXor", ", " + n);
      case SubgroupOp::shuffle_up: return read(self + " - " + n, "ShuffleUp", ", " + n);
      case SubgroupOp::shuffle_down: return read(self + " + " + n, "ShuffleDown", ", " + n);
      case SubgroupOp::broadcast: return read(n, "Broadcast", ", " + n);
      case SubgroupOp::quad_broadcast:
        return read(self + " & ~3u | " + n, "QuadBroadcast", ", " + n);
      default:
        return read(self + " ^ " + n,
                    pick(s.operands[1].value,
                         {"QuadSwapHorizontal", "QuadSwapVertical", "QuadSwapDiagonal"}, Value{1}),
                    "");
    }
  }

  std::string subgroup(const Statement& s) {
    for (const char* kind : {"basic", "vote", "ballot", "arithmetic", "clustered", "shuffle",
                             "shuffle_relative", "quad"}) {
      extensions_.insert(format("KHR_shader_subgroup_{}", kind));
    }
    if (const unsigned width = bits(s.operands[0].type); width != 1 && width != 32) {
      extensions_.insert(format("EXT_shader_subgroup_extended_types_int{}", width));
    }
    const std::string x = print(s.operands[0]);
    const std::string n = print(s.operands[1]);
    const SubgroupOp op = s.subgroup_op;
    if (op >= SubgroupOp::shuffle) return from_other_lane(s, x, n);
    if (op == SubgroupOp::elect) return "subgroupElect()";
    if (op == SubgroupOp::ballot) return format("pack64(subgroupBallot({}).xy)", x);
    if (op == SubgroupOp::clustered) {
      return format("subgroupClustered{}({}, {})", suffix(s.op), x, n);
    }
    if (op > SubgroupOp::ballot) {
      return format("subgroupBallot{}BitCount(subgroupBallot({}))",
                    pick(op, {"", "Inclusive", "Exclusive"}, SubgroupOp::ballot_count), x);
    }
    if (op > SubgroupOp::elect) {
      return format("subgroup{}({})",
                    pick(op, {"All", "Any", "AllEqual", "BroadcastFirst"}, SubgroupOp::all), x);
    }
    return format("subgroup{}{}({})", pick(op, {"", "Inclusive", "Exclusive"}), suffix(s.op), x);
  }

  std::string atomic(const Statement& s) {
    if (bits(program_.arrays[s.subject].type) == 64) extensions_.insert("EXT_shader_atomic_int64");
    return format("atomic{}({}, {}{})", suffix(s.op), element(s.subject, s.operands, false),
                  s.op == Op::compare_exchange ? print(s.operands[3]) + ", " : "",
                  print(s.operands[2]));
  }

  std::string call(const Statement& s) {
    called_.insert(s.subject);
    std::vector<std::string> arguments = print(s.operands);
    if (s.in_out) arguments.push_back(variable(*s.in_out));
    return format("f{}({})", s.subject, fmt::join(arguments, ", "));
  }

  std::string choice(const Statement& s, const std::string& indent) {
    std::string text = format("switch ({}) {{\n", print(s.operands[0]));
    for (std::size_t i = 0; i < s.bodies.size(); ++i) {
      for (const int label : s.labels[i]) {
        text += indent + (label == default_label ? "default:\n" : format("case {}u:\n", label));
      }
      text += lines(s.bodies[i], indent + "  ");
    }
    return format("{0}{1}  break;\n{1}}}", text, indent);
  }

  std::string print(const Statement& s, const std::string& indent) {
    const std::string target = s.target ? variable(*s.target) + " = " : "";
    const auto body = [&](std::size_t i) {
      return format("{{\n{}{}}}", lines(s.bodies[i], indent + "  "), indent);
    };
    switch (s.kind) {
      case Kind::assign: return target + print(s.operands[0]) + ';';
      case Kind::store:
        return format("{} = {};", element(s.subject, s.operands, false), print(s.operands[2]));
      case Kind::atomic: return target + atomic(s) + ';';
      case Kind::subgroup: return target + subgroup(s) + ';';
      case Kind::call: return target + call(s) + ';';
      case Kind::branch:
        return format("if ({}) {}{}", print(s.operands[0]), body(0),
                      s.bodies[1].empty() ? "" : " else " + body(1));
      case Kind::choice: return choice(s, indent);
      case Kind::loop:
        return s.target ? format("for (; {}; {}{}) {}", print(s.operands[0]), target,
                                 print(s.operands[1]), body(0))
                        : format("while ({}) {}", print(s.operands[0]), body(0));
      case Kind::do_loop: return format("do {} while ({});", body(0), print(s.operands[0]));
      case Kind::unit: return body(0);
      case Kind::break_out: return "break;";
      case Kind::continue_loop: return "continue;";
      case Kind::return_from:
        return s.operands.empty() ? "return;" : format("return {};", print(s.operands[0]));
      case Kind::barrier: return "barrier();";
    }
    return {};
  }

  std::string lines(const Block& block, const std::string& indent) {
    std::string text;
    for (const Statement& s : block) text += indent + print(s, indent) + '\n';
    return text;
  }

  std::string declarations(std::optional<std::size_t> owner, const std::string& indent) {
    std::map<Type, std::vector<std::string>> names;
    for (const std::size_t i : variables_) {
      const Variable& declared = program_.variables[i];
      if (declared.function == owner) names[declared.type].push_back(format("v{}", i));
    }
    std::string text;
    for (const auto& [type, list] : names) {
      text += format("{}{} {};\n", indent, name(type), fmt::join(list, ", "));
    }
    for (const std::size_t i : arrays_) {
      const Array& array = program_.arrays[i];
      if (array.function != owner) continue;
      const std::string type = name(array.type, array.width);
      text += array.is_buffer()
                  ? format("layout(binding = {0}) {1}buffer B{0} {{ {2} a{0}[]; }};\n", i,
                           array.space == Space::input ? "readonly " : "", type)
                  : format("{}{} a{}[{}];\n", array.space == Space::shared ? "shared " : indent,
                           type, i, array.length);
    }
    return text;
  }

  std::string function(std::size_t index) {
    const Function& f = program_.functions[index];
    std::string body = lines(f.body, "  ");
    if (f.result) body += format("  return {};\n", print(*f.result));
    std::vector<std::string> parameters;
    const auto declare = [&](std::string_view qualifier, std::size_t v) {
      parameters.push_back(format("{}{} v{}", qualifier, name(program_.variables[v].type), v));
      variables_.erase(v);
    };
    for (const std::size_t v : f.parameters) declare("", v);
    if (f.in_out) declare("inout ", *f.in_out);
    return format("{} {}({}) {{\n{}{}}}\n", f.result ? name(f.result->type) : "void",
                  index + 1 == program_.functions.size() ? "main" : format("f{}", index),
                  fmt::join(parameters, ", "), declarations(index, "  "), body);
  }

  const Program& program_;
  std::set<std::size_t> variables_;
  std::set<std::size_t> arrays_;
  std::set<std::size_t> called_;
  std::set<std::string> extensions_;
  std::set<std::string> helpers_;
};

}  // namespace

std::string to_glsl(const Program& program) { return Printer(program).run(); }

}  // namespace heddle::random
