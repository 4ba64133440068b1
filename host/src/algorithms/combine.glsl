// Reduce and scan. Each workgroup has one stretch of the input. Nothing uses subgroups, so their
// size cannot matter, and numbers combine in an order that depends only on the length.
// Defined: GROUP, T, COMBINE(a, b), IDENTITY, and for a scan INCLUSIVE.
layout(local_size_x = GROUP) in;
layout(binding = 0) readonly buffer Input { T values[]; };
layout(binding = 1) writeonly buffer Output { T results[]; };
layout(push_constant) uniform Params { uint stretch; };

shared T partial[GROUP];

T combine(T a, T b) { return COMBINE(a, b); }

T group_total(T own) {
  uint me = gl_LocalInvocationID.x;
  partial[me] = own;
  barrier();
  for (uint gap = GROUP / 2; gap > 0; gap /= 2) {
    if (me < gap) partial[me] = combine(partial[me], partial[me + gap]);
    barrier();
  }
  T total = partial[0];
  barrier();
  return total;
}

#ifndef INCLUSIVE

void main() {
  uint me = gl_LocalInvocationID.x, begin = gl_WorkGroupID.x * stretch;
  uint end = min(begin + stretch, uint(values.length()));
  T own = IDENTITY;
  for (uint i = begin + me; i < end; i += GROUP) own = combine(own, values[i]);
  T total = group_total(own);
  if (me == 0) results[gl_WorkGroupID.x] = total;
}

#else

// The totals of the stretches.
layout(binding = 2) readonly buffer Totals { T totals[]; };

// Each invocation has this many neighbours of a tile. An odd number keeps banks from conflicting.
const uint RUN = 5;
shared T tile[GROUP * RUN];

void main() {
  uint me = gl_LocalInvocationID.x, begin = gl_WorkGroupID.x * stretch;
  uint end = min(begin + stretch, uint(values.length()));
  T before = IDENTITY;
  for (uint i = me; i < gl_WorkGroupID.x; i += GROUP) before = combine(before, totals[i]);
  before = group_total(before);

  for (uint first = begin; first < end; first += GROUP * RUN) {
    for (uint i = me; i < GROUP * RUN; i += GROUP) {
      tile[i] = first + i < end ? values[first + i] : IDENTITY;
    }
    barrier();
    T own = IDENTITY;
    for (uint k = 0; k < RUN; ++k) own = combine(own, tile[me * RUN + k]);
    partial[me] = own;
    barrier();
    for (uint gap = 1; gap < GROUP; gap *= 2) {
      if (me >= gap) own = combine(partial[me - gap], own);
      barrier();
      partial[me] = own;
      barrier();
    }
    T running = me == 0 ? before : combine(before, partial[me - 1]);
    before = combine(before, partial[GROUP - 1]);
    for (uint k = 0; k < RUN; ++k) {
      T next = combine(running, tile[me * RUN + k]);
      tile[me * RUN + k] = INCLUSIVE ? next : running;
      running = next;
    }
    barrier();
    for (uint i = me; i < GROUP * RUN && first + i < end; i += GROUP) results[first + i] = tile[i];
    barrier();
  }
}

#endif
