#include "runtime/settings.hpp"

#include <algorithm>
#include <charconv>
#include <locale>

#include <heddle/sdk/error.hpp>

#include "runtime/machine.hpp"

namespace heddle::cpu {
namespace {

[[noreturn]] void refuse(const std::string& option, const std::string& expected,
                         std::string_view value) {
  throw sdk::Error(HEDDLE_STATUS_INVALID_ARGUMENT,
                   option + " must be " + expected + ", not \"" + std::string(value) + '"');
}

Isa lower_to(Isa isa, std::string_view ceiling) {
  // The makers write "AVX-512".
  std::string plain;
  for (const char letter : ceiling) {
    if (letter != '-') plain += std::tolower(letter, std::locale::classic());
  }
  // One file serves a mixed fleet, so another architecture's ceiling is no error and no limit.
  for (const Isa known : all_isas) {
    if (plain == name(known)) return includes(isa, known) ? known : isa;
  }
  refuse("isa", "scalar, sse4.2, avx2, avx512 or neon", ceiling);
}

}  // namespace

CodeSettings apply_options(CodeSettings settings, const sdk::Pairs& options) {
  if (const auto isa = sdk::find(options, "isa")) settings.isa = lower_to(settings.isa, *isa);
  if (const auto bounds = sdk::find(options, "bounds")) {
    if (bounds != "checked" && bounds != "unchecked") {
      refuse("bounds", "checked or unchecked", *bounds);
    }
    settings.check_bounds = bounds == "checked";
  }
  return settings;
}

std::uint32_t thread_count(const sdk::Pairs& options) {
  const std::string_view text = sdk::find(options, "threads").value_or("0");
  std::uint32_t count = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
  if (error != std::errc() || end != text.data() + text.size() || count > max_threads) {
    refuse("threads",
           "a whole number from 1 to " + std::to_string(max_threads) + ", or 0 for every core",
           text);
  }
  return count == 0 ? std::min(usable_cores(), max_threads) : count;
}

}  // namespace heddle::cpu
