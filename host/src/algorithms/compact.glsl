// Moves each item that is kept to its place. `ends` is the inclusive sum of the flags.
// Defined: GROUP, and WORD and WORDS, of which an item consists.
layout(local_size_x = GROUP) in;
layout(binding = 0) readonly buffer Items { WORD items[]; };
layout(binding = 1) readonly buffer Ends { uint ends[]; };
layout(binding = 2) writeonly buffer Kept { WORD kept[]; };
layout(binding = 3) writeonly buffer Count { uint count[]; };

void main() {
  uint i = gl_GlobalInvocationID.x, total = uint(ends.length());
  if (i == 0) count[0] = total == 0 ? 0 : ends[total - 1];
  if (i >= total) return;
  uint place = i == 0 ? 0 : ends[i - 1];
  if (ends[i] == place || place >= uint(kept.length()) / WORDS) return;
  for (uint k = 0; k < WORDS; ++k) kept[place * WORDS + k] = items[i * WORDS + k];
}
