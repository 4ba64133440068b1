#pragma once

#include "compiler/ir/function.hpp"

namespace heddle::cpu::passes {

/// The bytes of the smallest element that an access's varying indices step over, or 0 if none
/// varies.
std::uint64_t element_size(const ir::Node& access);

/// The type that a load, store or atomic operation moves.
ir::Type accessed_type(const ir::Node& access);

/// Groups the loads, and the stores, of the members of one element, such as the four of a `vec4`.
/// Each group is listed at the place where all of it may run; its other members have empty lists.
ir::NodeMap<ir::Nodes> group_accesses(const ir::Function& function);

}  // namespace heddle::cpu::passes
