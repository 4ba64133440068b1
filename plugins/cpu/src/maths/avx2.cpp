#include "isa.hpp"
#include "maths/entry_points.hpp"

namespace lanes = heddle::cpu::maths::lanes;

static_assert(lanes::Floats::size == register_lanes(heddle::cpu::Isa::avx2));

void* heddle_find_maths_avx2(std::string_view name) { return lanes::find(name); }
