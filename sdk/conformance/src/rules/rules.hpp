// The groups of rules, and the work that several of them give a plugin.
#pragma once

#include <chrono>

#include "subject.hpp"

namespace heddle::conformance {

using Rules = std::vector<Rule>;
using Clock = std::chrono::steady_clock;

Rules plugin_rules();
Rules convention_rules();
Rules buffer_rules();
Rules compiler_rules();
Rules dispatch_rules();
Rules queue_rules();
Rules report_rules();
Rules extension_rules();
Rules primitive_rules();
Rules meaning_rules();

/// No request defines it.
inline constexpr std::uint32_t unknown_flag = 1U << 31;

inline constexpr heddle_memory_kind memory_kinds[] = {HEDDLE_MEMORY_DEVICE, HEDDLE_MEMORY_UPLOAD,
                                                      HEDDLE_MEMORY_READBACK};

/// Runs a form of the kernel `add`, and requires its results.
void require_sums(Probe& probe, const Kernel& add);

/// Runs one workgroup of a kernel whose only parameter is a buffer, and gives its words afterwards.
Words run_on(Probe& probe, const Kernel& kernel, const Words& data);

/// Builds a kernel whose macro WORDS gives the length of an array.
Compilation build_with_words(Probe& probe, std::string_view kernel, std::uint32_t words);

/// A batch that fills all of a buffer.
Batch& filling(Probe& probe, const Buffer& target, std::uint32_t pattern);

/// A batch of commands that take some milliseconds each: dispatches, or else large fills.
Batch& slow_batch(Probe& probe, std::uint32_t commands);

/// Submits a batch that would take hours, and gives it time to start.
Batch& start_endless_batch(Probe& probe);

/// Looks until it holds, without calling the plugin. False after half of the rule's time.
bool comes_true(Probe& probe, const std::function<bool()>& condition);

/// What the kernel `ids` writes for `count` workgroups of a grid, from the one numbered `first`.
[[nodiscard]] Words expected_ids(Axes grid, std::uint32_t first, std::uint32_t count);

/// The least offset, in words and above 0, at which a binding can start.
[[nodiscard]] std::uint32_t aligned_words(Probe& probe);

[[nodiscard]] inline bool mentions(std::string_view text, std::string_view part) {
  return text.find(part) != text.npos;
}

}  // namespace heddle::conformance
