// The rows of "What a kernel means" that a plugin keeps by itself.
#include <algorithm>
#include <bit>
#include <cfenv>
#include <cfloat>
#include <cmath>

#include "rules/rules.hpp"

namespace heddle::conformance {
namespace {

void check_empty_slots(Probe& probe) {
  probe.run(probe.kernel("add"), {{}, {}}, {0, 0});
  if (!probe.has_kernel("length")) return;
  const Buffer result = probe.upload({9});
  probe.run(probe.kernel("length"), {{}, result.whole()});
  probe.require_equal("the length of an empty slot", probe.download(result), {0});
}

void check_aliasing(Probe& probe) {
  const Buffer data = probe.upload(count_from(1, 4));
  probe.run(probe.kernel("add"), {data.whole(), data.whole()}, {4, 10});
  probe.require_equal("one buffer bound twice", probe.download(data), count_from(11, 4));
  if (probe.has_kernel("views")) {
    probe.require_equal("two blocks on one binding",
                        run_on(probe, probe.kernel("views"), {0, 0, 3, 4}), {7, 0, 3, 4});
  }
  if (!probe.has_kernel("unused")) return;
  probe.run(probe.kernel("unused"), {{}, data.whole()});
  probe.require_equal("beside a binding that is left out", probe.download(data), {7, 12, 13, 14});
}

void check_out_of_bounds(Probe& probe) {
  const bool safe = probe.has(HEDDLE_FEATURE_BOUNDS_SAFETY);
  if (!safe && !is_shader_language(probe.language())) {
    probe.skip("without HEDDLE_FEATURE_BOUNDS_SAFETY, the language promises nothing");
  }
  const Kernel stray = probe.kernel("stray");
  const Words marks(1024, 5);
  const Buffer before = probe.upload(marks), data = probe.upload(marks);
  const Buffer after = probe.upload(marks);
  // A device may wrap an offset of 4 GiB or more.
  constexpr std::uint32_t wrapping = 1U << 30;
  for (const std::uint32_t index : {4U, 1024U, 1100U, 2100U, wrapping - 1, 1U << 31, ~99U, ~0U}) {
    const Buffer read = probe.upload({5});
    probe.run(stray, {{data.handle, 0, 16}, read.whole()}, {index});
    const std::string what = spell(" index ", index, " of 4");
    probe.require_equal("another buffer, after" + what, probe.download(before), marks);
    probe.require_equal("another buffer, after" + what, probe.download(after), marks);
    if (!safe || index >= wrapping) continue;
    probe.require_equal("a read of" + what, probe.download(read), {0});
    probe.require_equal("the buffer, after a write to" + what, probe.download(data), marks);
  }
  if (!probe.has_kernel("stray_arrays")) return;
  const Kernel arrays = probe.kernel("stray_arrays");
  for (const std::uint32_t index : {4U, 100'000U, wrapping - 1, ~0U}) {
    const Buffer result = probe.upload({0, 0});
    probe.run(arrays, {result.whole()}, {index});
    probe.require(probe.download(result)[1] == 1, "index ", index, " of an array ended the kernel");
  }
}

void check_large_grids(Probe& probe) {
  probe.need(HEDDLE_FEATURE_PARTIAL_DISPATCH, "PARTIAL_DISPATCH");
  const Kernel kernel = probe.kernel("ids");
  for (std::size_t axis = 0; axis < 3; ++axis) {
    Axes grid = {1, 1, 1};
    grid[axis] = std::min(probe.info().max_group_count[axis], UINT32_MAX / 2 - 2) + 2;
    const std::uint32_t first = grid[axis] - 3;
    const Words expected = expected_ids(grid, first, 3);
    const Buffer ids = probe.upload(Words(expected.size()));
    Batch& batch = probe.batch();
    heddle_dispatch& part = batch.dispatch(kernel, {ids.whole()}, {first, 3}, grid);
    part.first_group[axis] = first;
    part.group_count[axis] = 3;
    probe.run(batch);
    probe.require_equal(spell("the end of axis ", axis), probe.download(ids), expected);
  }
}

void check_passed_limits(Probe& probe) {
  const heddle_device_info info = probe.info();
  const auto require_refusal = [&](std::string_view what, const Reply& reply, const Words& limits) {
    probe.require_status(what, reply, HEDDLE_STATUS_LIMIT_EXCEEDED);
    const auto is_named = [&](std::uint32_t limit) { return mentions(reply.reason, spell(limit)); };
    probe.require(std::ranges::any_of(limits, is_named), "the reason for ", what,
                  " lacks the limit: ", reply.reason);
  };
  const std::uint32_t side = info.max_workgroup_size[0];
  require_refusal("too wide a workgroup",
                  probe.build(probe.source("open").request(), {.block = {side + 1, 1, 1}}).reply,
                  {side, info.max_workgroup_invocations});
  for (const auto& [name, limit] : {std::pair("shared_size", info.max_shared_memory_size),
                                    std::pair("push_constants", info.max_push_constant_size)}) {
    if (!probe.has_kernel(name)) continue;
    const std::uint32_t words = limit / 4 + 1;
    require_refusal(spell("the kernel '", name, "' with ", words, " words"),
                    build_with_words(probe, name, words).reply, {limit});
  }
}

void check_undefined_arithmetic(Probe& probe) {
  const Kernel kernel = probe.kernel("arithmetic");
  // As floats, these are also a NaN, an infinity and 1e30.
  for (Words data : {Words{7, 0}, Words{1U << 31, ~0U}, Words{0x7F800000, 0x7149F2CA}}) {
    data.resize(10);
    probe.require(run_on(probe, kernel, data)[9] == 1, "the kernel did not reach its end for ",
                  data[0], " and ", data[1]);
  }
}

void check_floats(Probe& probe) {
  // Fusing the first product would give 2^-24 in place of 0. The rest are exact either way.
  constexpr float inputs[][3] = {{1 + 0x1p-12F, 1 + 0x1p-12F, -1 - 0x1p-11F},
                                 {3, 0.25F, 100},
                                 {1000, -2.75F, -100},
                                 {0.125F, 3, 1e10F}};
  constexpr std::uint32_t cases = std::size(inputs), each = 10;
  Words words(std::size_t{cases} * each);
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (i % each < 3) words[i] = std::bit_cast<std::uint32_t>(inputs[i / each][i % each]);
  }
  const Buffer data = probe.upload(words);
  probe.run(probe.kernel("floats"), {data.whole()}, {}, {cases, 1, 1});
  words = probe.download(data);

  for (std::size_t i = 0; i < cases; ++i) {
    const double a = inputs[i][0], b = inputs[i][1], c = inputs[i][2];
    const auto near = [&](const char* what, std::size_t word, double exact, double ulps,
                          double absolute = 0) {
      const double found = std::bit_cast<float>(words[i * each + word]);
      const double ulp = exact == 0 ? 0 : std::ldexp(double{FLT_EPSILON}, std::ilogb(exact));
      probe.require(std::abs(found - exact) <= std::max(ulps * ulp, absolute), what, " is ", found,
                    ", not ", exact, ", for a = ", a, ", b = ", b, " and c = ", c);
    };
    const auto product = static_cast<float>(a * b);
    near("a precise a * b + c", 3, static_cast<float>(product + c), 0);
    // The bounds are those of Vulkan's "Precision of Individual Operations". Its square root is
    // a division, within 2.5 ULP, by an inverse root, whose 2 ULP are up to 4 of the result's.
    near("a / b", 4, a / b, 2.5);
    near("sqrt(a)", 5, std::sqrt(a), 6.5);
    near("exp(b)", 6, std::exp(b), 3 + 2 * std::abs(b));
    near("log(a)", 7, std::log(a), 3, a >= 0.5 && a <= 2 ? 0x1p-21 : 0);
    near("sin(b)", 8, std::sin(b), 0, 0x1p-11);
    if (std::abs(c) >= 100) near("tanh(c)", 9, std::tanh(c), 2.5);
  }
}

void check_float_state(Probe& probe) {
  const Kernel add = probe.kernel("add");
  std::fesetround(FE_UPWARD);
  // A plugin may run the queue's work on a thread that waits.
  for (int round = 0; round < 10; ++round) require_sums(probe, add);
  const volatile float least = FLT_MIN, tiny = 0x1p-30F;
  const bool kept = std::fegetround() == FE_UPWARD && 1 + tiny > 1;
  std::fesetround(FE_TONEAREST);
  probe.require(kept, "the caller's rounding mode was changed");
  probe.require(least / 2 > 0, "the caller now flushes denormals");
}

void check_subgroups(Probe& probe) {
  probe.need(HEDDLE_FEATURE_SUBGROUPS, "SUBGROUPS");
  const heddle_device_info info = probe.info();
  probe.require((info.subgroup_sizes & 32) == 0 || info.default_subgroup_size == 32,
                "the device can do 32, but its default is ", info.default_subgroup_size);
  const Translation translation = probe.translate(probe.source("subgroups").request());
  probe.require_status("translate", translation.reply);
  for (const std::uint32_t required : {0U, 1U, 2U, 3U, 4U, 8U, 16U, 32U, 64U, 128U}) {
    const Compilation code = probe.compile(translation.module, {.subgroup_size = required});
    const bool offered = std::has_single_bit(required) && (info.subgroup_sizes & required) != 0;
    if (required != 0 && !offered && code.reply.status != HEDDLE_STATUS_OK) continue;
    const Kernel kernel = probe.load(code);
    const std::uint32_t size = required != 0 ? required : info.default_subgroup_size;
    probe.require(kernel.info.subgroup_size == size, "asked for ", required,
                  ", the kernel has a subgroup size of ", kernel.info.subgroup_size);
    probe.require_equal(spell("the size, as subgroups of ", size, " compute it"),
                        run_on(probe, kernel, Words(640)), Words(640, size));
  }
}

}  // namespace

Rules meaning_rules() {
  return {
      {"meaning.empty_slots", Scope::language, "An empty slot is legal, and has a length of 0.",
       check_empty_slots},
      {"meaning.aliasing", Scope::language,
       "A buffer may be bound twice or seen through several blocks, and an unused one left out.",
       check_aliasing},
      {"meaning.out_of_bounds", Scope::language,
       "A stray index touches no other buffer. With BOUNDS_SAFETY it reads 0 and writes nothing.",
       check_out_of_bounds},
      {"meaning.large_grids", Scope::device,
       "A grid above the device's limit runs in parts, with the same ids.", check_large_grids},
      {"meaning.limits", Scope::device,
       "A kernel that passes a limit is refused with LIMIT_EXCEEDED and the limit.",
       check_passed_limits},
      {"meaning.undefined_arithmetic", Scope::language,
       "Division by zero, wide shifts and floats too large for an integer never trap.",
       check_undefined_arithmetic},
      {"meaning.floats", Scope::language,
       "Floats have Vulkan's precision, precise does not fuse, and tanh saturates.", check_floats},
      {"meaning.float_state", Scope::device, "A caller's floating-point state is left as it was.",
       check_float_state},
      {"meaning.subgroups", Scope::device,
       "The size is 32 where it can be, and a required one is given or refused.", check_subgroups}};
}

}  // namespace heddle::conformance
