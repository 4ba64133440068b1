#include "checker/table.hpp"

#include <heddle/sdk/archive.hpp>

namespace heddle::cpu {
namespace {

/// Lists the fields once for both directions. `visit` takes any number of them.
template <class Table, class Visit, class Count>
void visit_fields(Table& table, const Visit& visit, const Count& count) {
  visit(table.lanes);
  for (auto& line : count(table.lines)) visit(line.file, line.number, line.text);
  for (auto& memory : count(table.memories)) {
    visit(memory.size, memory.grain, memory.slot, memory.is_shared, memory.has_initialiser);
  }
  for (auto& probe : count(table.probes)) {
    visit(probe.kind, probe.signals, probe.polls, probe.acquires, probe.is_global, probe.line,
          probe.memory, probe.ranges, probe.text, probe.arguments);
    for (auto& step : count(probe.path)) {
      visit(step.name, step.bytes, step.length, step.is_subscript, step.is_signed);
    }
  }
}

}  // namespace

sdk::Bytes pack(const ProbeTable& table) {
  if (table.probes.empty()) return {};
  sdk::ArchiveWriter writer;
  visit_fields(
      table, [&](const auto&... fields) { (writer.write(fields), ...); },
      [&](const auto& items) -> const auto& {
        writer.write(std::uint64_t{items.size()});
        return items;
      });
  return writer.take();
}

ProbeTable unpack_probes(std::span<const std::byte> bytes) {
  sdk::ArchiveReader reader(bytes);
  ProbeTable table;
  visit_fields(
      table, [&]<class... Field>(Field&... fields) { ((fields = reader.read<Field>()), ...); },
      [&](auto& items) -> auto& {
        items.resize(reader.read<std::uint64_t>());
        return items;
      });
  return table;
}

}  // namespace heddle::cpu
