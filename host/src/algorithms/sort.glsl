// One pass of a radix sort, on a digit of eight bits. Each workgroup has one stretch of the keys.
// It counts their digits; or, once the counts have been summed into places, it moves them.
// Defined: GROUP, KEY_WORDS, SIGNED, REAL, and to move, WORD and WORDS, of which an item consists.
layout(local_size_x = GROUP) in;
layout(binding = 0) readonly buffer Keys { uint keys[]; };
// By digit, and then by workgroup.
layout(binding = 1) buffer Places { uint places[]; };
layout(push_constant) uniform Params { uint stretch; uint shift; };

const uint DIGITS = 256, SIGN = 0x80000000u;
shared uint tally[DIGITS];

// Of unsigned bits that are in the order of the keys.
uint digit_of(uint index) {
  uint high = keys[index * KEY_WORDS + KEY_WORDS - 1];
  uint low = KEY_WORDS == 2 ? keys[index * KEY_WORDS] : 0;
  if (REAL && high >= SIGN) {
    high = ~high + uint(low == 0);
    low = -low;
  } else if (SIGNED) {
    high ^= SIGN;
  }
  return (KEY_WORDS == 2 && shift < 32 ? low : high) >> (shift & 31) & DIGITS - 1;
}

#ifndef WORDS

void main() {
  uint me = gl_LocalInvocationID.x, begin = gl_WorkGroupID.x * stretch;
  uint end = min(begin + stretch, uint(keys.length()) / KEY_WORDS);
  for (uint d = me; d < DIGITS; d += GROUP) tally[d] = 0;
  barrier();
  for (uint i = begin + me; i < end; i += GROUP) atomicAdd(tally[digit_of(i)], 1);
  barrier();
  for (uint d = me; d < DIGITS; d += GROUP) {
    places[d * gl_NumWorkGroups.x + gl_WorkGroupID.x] = tally[d];
  }
}

#else

layout(binding = 2) writeonly buffer MovedKeys { uint moved_keys[]; };
layout(binding = 3) readonly buffer Items { WORD items[]; };
layout(binding = 4) writeonly buffer MovedItems { WORD moved_items[]; };

// For each digit, a bit for each invocation whose key has it. The bits before an invocation's own
// give its rank, which keeps the sort stable without subgroups.
shared uint holders[GROUP / 32][DIGITS];

void main() {
  uint me = gl_LocalInvocationID.x, begin = gl_WorkGroupID.x * stretch;
  uint end = min(begin + stretch, uint(keys.length()) / KEY_WORDS);
  for (uint d = me; d < DIGITS; d += GROUP) {
    tally[d] = places[d * gl_NumWorkGroups.x + gl_WorkGroupID.x];
    for (uint w = 0; w < GROUP / 32; ++w) holders[w][d] = 0;
  }
  barrier();

  for (uint first = begin; first < end; first += GROUP) {
    uint i = first + me, digit = 0, bit = 1u << (me & 31);
    if (i < end) {
      digit = digit_of(i);
      atomicOr(holders[me / 32][digit], bit);
    }
    barrier();
    if (i < end) {
      uint place = tally[digit] + bitCount(holders[me / 32][digit] & bit - 1);
      for (uint w = 0; w < me / 32; ++w) place += bitCount(holders[w][digit]);
      for (uint k = 0; k < KEY_WORDS; ++k) {
        moved_keys[place * KEY_WORDS + k] = keys[i * KEY_WORDS + k];
      }
      for (uint k = 0; k < WORDS; ++k) moved_items[place * WORDS + k] = items[i * WORDS + k];
    }
    barrier();
    for (uint d = me; d < DIGITS; d += GROUP) {
      uint count = 0;
      for (uint w = 0; w < GROUP / 32; ++w) {
        count += bitCount(holders[w][d]);
        holders[w][d] = 0;
      }
      tally[d] += count;
    }
    barrier();
  }
}

#endif
