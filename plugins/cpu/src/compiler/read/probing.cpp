#include "compiler/read/probing.hpp"

namespace heddle::cpu::reader {
namespace {

/// A format that starts with this is an assertion that has failed.
constexpr std::string_view assertion_mark = "heddle_assert:";

void add_argument(Context& c, Id argument, Probe& probe, ir::Nodes& values) {
  const Type& type = *c.value(argument).type;
  if (type.shape > Shape::vector) c.refuse("printing anything but scalars and vectors");
  const bool is_real = is_float(type.scalar);
  // Halves are printed as floats, and booleans as integers.
  const unsigned width =
      is_real || type.scalar == ir::Type::b1 ? std::max(bits(type.scalar), 32U) : bits(type.scalar);
  const PrintedType::Class integer =
      type.is_signed ? PrintedType::signed_integer : PrintedType::unsigned_integer;
  probe.arguments.push_back({is_real ? PrintedType::real : integer,
                             static_cast<std::uint8_t>(width),
                             static_cast<std::uint8_t>(type.scalars)});
  for (Number component : c.numbers(argument)) {
    if (type.scalar == ir::Type::f16)
      component = component.convert(ir::Op::fconvert, ir::Type::f32);
    values.push_back(is_real ? component.as_integer() : component);
  }
}

}  // namespace

void add_probe(Context& c, Probe probe, const ir::Nodes& values) {
  ir::Nodes wide;
  for (ir::Node* value : values) wide.push_back(c.b.resize(value, ir::Type::i64));
  std::vector<Probe>& probes = c.b.function().probes.probes;
  c.b.append(ir::Op::probe, ir::Type::none, std::move(wide))->immediate = probes.size();
  probe.line = c.b.location;
  probes.push_back(std::move(probe));
}

void add_probe_if(Context& c, ir::Node* condition, Probe probe,
                  const std::function<ir::Nodes()>& values) {
  if (condition->equals(0)) return;
  const bool is_fault = !is_access(probe.kind);
  c.b.block([&](ir::Node* done) {
    const auto fill = [&] {
      add_probe(c, std::move(probe), values ? values() : ir::Nodes{});
      c.b.exit(done);
    };
    c.b.when(condition, fill, is_fault);
    if (c.b.reachable()) c.b.exit(done);
  });
}

bool read_print(Context& c, Instruction in) {
  constexpr std::uint32_t debug_printf = 1;
  if (in.opcode() != spv::OpExtInst || c.module.name(in[2]) != "NonSemantic.DebugPrintf" ||
      in[3] != debug_printf) {
    return false;
  }
  Probe probe{.kind = ProbeKind::print, .text = std::string(c.module.name(in[4]))};
  if (probe.text.starts_with(assertion_mark)) {
    probe.kind = ProbeKind::assertion;
    probe.text.erase(0, probe.text.find_first_not_of(' ', assertion_mark.size()));
  }
  ir::Nodes values;
  for (const Id argument : in.operands(5)) add_argument(c, argument, probe, values);
  add_probe(c, std::move(probe), values);
  return true;
}

void add_source_lines(Context& c, const SourceLines& source) {
  ProbeTable& table = c.b.function().probes;
  std::unordered_map<std::uint32_t, std::uint32_t> lines;
  for (Probe& probe : table.probes) {
    const auto [line, is_new] = lines.try_emplace(probe.line, table.lines.size());
    if (is_new) table.lines.push_back(source.find(c.module.locations()[probe.line]));
    probe.line = line->second;
  }
}

}  // namespace heddle::cpu::reader
