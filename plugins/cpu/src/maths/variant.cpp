// Compiled once for each instruction set, which HEDDLE_MATHS_ISA and HEDDLE_MATHS_FINDER name.
#include "isa.hpp"
#include "maths/entry_points.hpp"

namespace lanes = heddle::cpu::maths::lanes;

static_assert(lanes::Floats::size == register_lanes(heddle::cpu::Isa::HEDDLE_MATHS_ISA));

void* HEDDLE_MATHS_FINDER(std::string_view name) { return lanes::find(name); }
