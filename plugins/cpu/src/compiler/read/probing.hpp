#pragma once

#include "compiler/read/context.hpp"
#include "compiler/read/source_lines.hpp"

namespace heddle::cpu::reader {

/// Adds a probe at the current line. Its values are zero-extended.
void add_probe(Context& context, Probe probe, const ir::Nodes& values = {});

/// The same, for the invocations that meet a condition. `values` is built only for them.
void add_probe_if(Context& context, ir::Node* condition, Probe probe,
                  const std::function<ir::Nodes()>& values = {});

/// Reads `debugPrintfEXT`, and says whether the instruction is that.
bool read_print(Context& context, Instruction instruction);

/// Gives each probe its line, once all have been added.
void add_source_lines(Context& context, const SourceLines& source);

}  // namespace heddle::cpu::reader
