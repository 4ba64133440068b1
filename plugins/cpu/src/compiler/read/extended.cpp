// Instructions of the extended sets, and the clocks.
#include <algorithm>

#include <fmt/core.h>

#include "compiler/read/glsl.hpp"
#include "compiler/read/instructions.hpp"
#include "compiler/read/vendors.hpp"

namespace heddle::cpu::reader {
namespace {

constexpr std::size_t first_argument = 4;

/// `modf` and `frexp`, whose second result goes through a pointer or into a struct.
Numbers split(Context& c, Instruction in, GLSLstd450 function) {
  const bool is_modf = function == GLSLstd450Modf || function == GLSLstd450ModfStruct;
  const bool has_pointer = function == GLSLstd450Modf || function == GLSLstd450Frexp;
  const Type& rest_type =
      has_pointer ? *c.pointer(in[first_argument + 1]).type : *c.result_type(in).members[1].type;
  Numbers results;
  Value rest{&rest_type};
  for (const Number x : c.numbers(in[first_argument])) {
    const Split parts = is_modf ? split_whole(x) : split_exponent(x);
    results.push_back(parts.fraction);
    rest.scalars.push_back(is_modf ? parts.rest
                                   : parts.rest.resize(rest_type.scalar, ir::Op::sext));
  }
  if (has_pointer) {
    c.memory.store(c.pointer(in[first_argument + 1]), rest);
  } else {
    for (ir::Node* scalar : rest.scalars) results.emplace_back(c.b, scalar);
  }
  return results;
}

std::vector<Numbers> arguments_of(Context& c, Instruction in) {
  std::vector<Numbers> arguments;
  for (const Id id : in.operands(first_argument)) arguments.push_back(c.numbers(id));
  return arguments;
}

/// One component of each argument.
Numbers slice(const std::vector<Numbers>& arguments, std::size_t component) {
  return tabulate(arguments.size(),
                  [&](std::size_t i) { return arguments[i][component % arguments[i].size()]; });
}

Numbers glsl(Context& c, Instruction in) {
  const auto function = static_cast<GLSLstd450>(in[3]);
  if (function == GLSLstd450Modf || function == GLSLstd450ModfStruct ||
      function == GLSLstd450Frexp || function == GLSLstd450FrexpStruct) {
    return split(c, in, function);
  }
  const std::vector<Numbers> arguments = arguments_of(c, in);
  if (arguments.empty() || arguments[0].empty()) return {};

  Numbers results = glsl_packing(function, arguments[0]);
  if (!results.empty()) return results;
  for (std::size_t i = 0; i < arguments[0].size(); ++i) {
    const auto component = glsl_component(function, slice(arguments, i));
    if (!component) return glsl_geometry(function, arguments);
    results.push_back(*component);
  }
  return results;
}

/// The validator does not check the operands of vendors' sets.
Numbers trinary(Context& c, Instruction in) {
  const Type& type = c.result_type(in);
  const bool takes_floats = in[3] % 3 == 1;
  const auto matches = [&](Id id) {
    return c.value(id).type->scalar == type.scalar && c.value(id).scalars.size() == type.scalars;
  };
  if (type.shape > Shape::vector || is_float(type.scalar) != takes_floats ||
      !std::ranges::all_of(in.operands(first_argument), matches))
    return {};
  const std::vector<Numbers> arguments = arguments_of(c, in);
  return tabulate(type.scalars,
                  [&](std::size_t i) { return amd_trinary(in[3], slice(arguments, i)); });
}

Numbers clock(Context& c, Instruction in) {
  const Type& type = c.result_type(in);
  if (type.shape > Shape::vector || bits(type.scalar) * type.scalars != 64) return {};
  return reinterpret({Number(c.b, c.b.append(ir::Op::clock, ir::Type::i64))}, type.scalar);
}

Numbers gcn(Context& c, Instruction in) {
  enum : std::uint32_t { cube_face_index = 1, cube_face_coordinates, time };
  if (in[3] == time) return clock(c, in);
  const Type& type = c.result_type(in);
  const Numbers direction = c.numbers(in[first_argument]);
  if (direction.size() != 3 || !is_float(type.scalar) || direction[0].type() != type.scalar)
    return {};
  const Numbers face = amd_cube_face(direction);
  if (in[3] == cube_face_index && type.scalars == 1) return {face[0]};
  if (in[3] == cube_face_coordinates && type.scalars == 2) return {face[1], face[2]};
  return {};
}

/// Empty if the instruction is unknown.
Numbers compute(Context& c, Instruction in, std::string_view set) {
  if (set == "GLSL.std.450") return glsl(c, in);
  if (set == "SPV_AMD_gcn_shader") return gcn(c, in);
  return set == "SPV_AMD_shader_trinary_minmax" ? trinary(c, in) : Numbers{};
}

}  // namespace

bool read_extended(Context& c, Instruction in) {
  if (in.opcode() == spv::OpReadClockKHR) {
    c.define(in, clock(c, in));
    return true;
  }
  if (in.opcode() != spv::OpExtInst) return false;
  const std::string_view set = c.module.name(in[2]);
  if (set.starts_with("NonSemantic.")) return true;
  const Numbers results = compute(c, in, set);
  if (results.empty()) c.refuse(fmt::format("instruction {} of {}", in[3], set));
  c.define(in, results);
  return true;
}

}  // namespace heddle::cpu::reader
