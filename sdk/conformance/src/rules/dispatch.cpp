// The dispatch of command.h, and the features of device.h that give a kernel types.
#include <algorithm>
#include <cctype>

#include "rules/rules.hpp"

namespace heddle::conformance {
namespace {

void check_ids(Probe& probe) {
  const Axes grid = {3, 2, 4};
  const Words expected = expected_ids(grid, 0, 24);
  const Buffer ids = probe.upload(Words(expected.size()));
  probe.run(probe.kernel("ids"), {ids.whole()}, {0, 24}, grid);
  probe.require_equal("the ids", probe.download(ids), expected);
}

void check_parts(Probe& probe) {
  probe.need(HEDDLE_FEATURE_PARTIAL_DISPATCH, "PARTIAL_DISPATCH");
  const Axes grid = {4, 3, 2};
  Words expected = expected_ids(grid, 0, 24);
  const std::size_t each = expected.size() / 24;
  for (std::size_t group = 0; group < 24; ++group) {
    if (group != 17 && group != 18) std::fill_n(&expected[group * each], each, 0);
  }
  const Buffer ids = probe.upload(Words(expected.size()));
  Batch& batch = probe.batch();
  heddle_dispatch& part = batch.dispatch(probe.kernel("ids"), {ids.whole()}, {0, 24}, grid);
  std::ranges::copy(Axes{1, 1, 1}, part.first_group);
  std::ranges::copy(Axes{2, 1, 1}, part.group_count);
  probe.run(batch);
  probe.require_equal("the ids", probe.download(ids), expected);
}

void check_ranges(Probe& probe) {
  const std::uint32_t step = aligned_words(probe), from = step, to = 5 * step;
  Words words = count_from(0, to + 6);
  const Buffer both = probe.upload(words);
  probe.run(probe.kernel("add"), {{both.handle, from * 4UL, 16}, {both.handle, to * 4UL, 16}},
            {4, 1000});
  for (std::uint32_t i = 0; i < 4; ++i) words[to + i] = from + i + 1000;
  probe.require_equal("the buffer", probe.download(both), words);
}

void check_lengths(Probe& probe) {
  const Kernel length = probe.kernel("length");
  const std::uint32_t step = aligned_words(probe);
  const Buffer data = probe.upload(Words(step + 9)), result = probe.upload({0});
  probe.run(length, {{data.handle, step * 4UL, 20}, result.whole()});
  probe.require_equal("the length of 5 words", probe.download(result), {5});
}

void check_uniforms(Probe& probe) {
  const Kernel kernel = probe.kernel("uniforms");
  const Buffer data = probe.upload(Words(4)), block = probe.upload({5, 6, 7, 8});
  const Words scalars = {10, 0, 0, 0, 1, 2, 3, 4, 100, 200, 300, 400};
  probe.run(kernel, {data.whole(), {nullptr, 16, 16}, {nullptr, 32, 16}}, scalars);
  probe.require_equal("blocks by value", probe.download(data), {110, 220, 330, 440});
  probe.run(kernel, {data.whole(), block.whole(), {nullptr, 16, 16}}, scalars);
  probe.require_equal("a block in a buffer", probe.download(data), {51, 62, 73, 84});
}

void require_reversal(Probe& probe, std::string_view kernel, std::uint32_t added_bytes) {
  Words words = count_from(0, 24);
  const Buffer data = probe.upload(words);
  Batch& batch = probe.batch();
  batch.dispatch(probe.kernel(kernel), {data.whole()}, {}, {3, 1, 1}).dynamic_shared_memory_size =
      added_bytes;
  probe.run(batch);
  for (std::uint32_t& word : words) word ^= 7;
  probe.require_equal("the reversed words", probe.download(data), words);
}

/// The suite's kernels can be made to reach only these of the limits.
void check_reached_limits(Probe& probe) {
  const heddle_device_info info = probe.info();
  const std::uint32_t x = std::min(info.max_workgroup_size[0], info.max_workgroup_invocations);
  const Kernel widest = probe.kernel("open", {.block = {x, 1, 1}});
  probe.require_equal("the count of invocations", run_on(probe, widest, {0}), {x});

  if (!probe.has_kernel("push_constants") || info.max_push_constant_size < 4) return;
  const std::uint32_t count = info.max_push_constant_size / 4;
  const Buffer data = probe.upload({0});
  probe.run(probe.load(build_with_words(probe, "push_constants", count)), {data.whole()},
            count_from(1, count));
  probe.require_equal("the last push constant", probe.download(data), {count});
}

/// In the words of any compiler. The source's name, which is a type's too, does not count.
bool names_a_type(std::string reason, const std::string& source_name) {
  for (std::size_t at = 0; (at = reason.find(source_name)) != reason.npos;) {
    reason.erase(at, source_name.size());
  }
  for (char& letter : reason) letter = char(std::tolower(static_cast<unsigned char>(letter)));
  return std::ranges::any_of(
      std::array{"8", "16", "64", "char", "short", "long", "half", "double", "atom"},
      [&](const char* word) { return mentions(reason, word); });
}

/// A device without the feature may still get the kernel right, but may not get it wrong.
void require_type(Probe& probe, std::uint64_t feature, std::string_view name, const Words& data,
                  const Words& expected) {
  const Source source = probe.source(name);
  const Compilation compilation = probe.build(source.request());
  const heddle_status status = compilation.reply.status;
  const bool refused =
      status == HEDDLE_STATUS_UNSUPPORTED || status == HEDDLE_STATUS_COMPILE_FAILED;
  if (refused && !probe.has(feature)) {
    return probe.require(names_a_type(compilation.reply.reason, source.name),
                         "the refusal does not name the feature: ", compilation.reply.reason);
  }
  probe.require_equal("the result", run_on(probe, probe.load(compilation), data), expected);
}

}  // namespace

Rules dispatch_rules() {
  constexpr const char* type =
      "A kernel that needs it runs, or a device without it refuses by name.";
  return {
      {"dispatch.arguments", Scope::language, "A kernel gets its buffers and push constants.",
       [](Probe& probe) { require_sums(probe, probe.kernel("add")); }},
      {"dispatch.ids", Scope::language, "Every invocation of a grid runs, with its ids.",
       check_ids},
      {"dispatch.parts", Scope::device, "A part of a grid runs alone, with the ids of the whole.",
       check_parts},
      {"dispatch.ranges", Scope::language, "A slot starts at any multiple of binding_alignment.",
       check_ranges},
      {"dispatch.lengths", Scope::language, "An array's length is that of its slot.",
       check_lengths},
      {"dispatch.uniforms", Scope::language, "A uniform block comes by value or in a buffer.",
       check_uniforms},
      {"dispatch.shared_memory", Scope::language, "Each workgroup has its own shared memory.",
       [](Probe& probe) { require_reversal(probe, "reverse", 0); }},
      {"dispatch.dynamic_shared_memory", Scope::language, "A launch can add shared memory.",
       [](Probe& probe) { require_reversal(probe, "dynamic", 32); }},
      {"dispatch.at_limits", Scope::device,
       "A kernel can have as wide a workgroup and as many push constants as the device states.",
       check_reached_limits},
      {"feature.int8", Scope::device, type,
       [](Probe& probe) { require_type(probe, HEDDLE_FEATURE_INT8, "int8", {0x1F09}, {0x1F17}); }},
      {"feature.int16", Scope::device, type,
       [](Probe& probe) {
         require_type(probe, HEDDLE_FEATURE_INT16, "int16", {0x01010103}, {0x01010403});
       }},
      {"feature.int64", Scope::device, type,
       [](Probe& probe) {
         require_type(probe, HEDDLE_FEATURE_INT64, "int64", {1U << 31, 1, 6, 0}, {0, 9, 6, 0});
       }},
      // The floats are 1.5 * 2 = 3, with a low bit set in the doubles, and 1 + 4 * 0.5 = 3.
      {"feature.float16", Scope::device, type,
       [](Probe& probe) {
         require_type(probe, HEDDLE_FEATURE_FLOAT16, "float16", {0x40003E00}, {0x40004200});
       }},
      {"feature.float64", Scope::device, type,
       [](Probe& probe) {
         require_type(probe, HEDDLE_FEATURE_FLOAT64, "float64", {1, 0x3FF80000, 0, 0x40000000},
                      {1, 0x40080000, 0, 0x40000000});
       }},
      {"feature.atomic_float_add", Scope::device, type,
       [](Probe& probe) {
         require_type(probe, HEDDLE_FEATURE_ATOMIC_FLOAT_ADD, "atomic_float_add",
                      {0x3F800000, 0x3F000000}, {0x40400000, 0x3F000000});
       }},
      {"feature.atomic_int64", Scope::device, type, [](Probe& probe) {
         require_type(probe, HEDDLE_FEATURE_ATOMIC_INT64, "atomic_int64", {1, 0, 1U << 31, 1},
                      {1, 6, 1U << 31, 1});
       }}};
}

}  // namespace heddle::conformance
