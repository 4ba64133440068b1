#include "compiler_log.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <fmt/core.h>

#include <heddle/sdk/error.hpp>

namespace heddle::sdk::shader {
namespace {

constexpr std::size_t most_errors = 5;
constexpr std::size_t longest_message = 300;
constexpr std::size_t npos = std::string_view::npos;

struct Entry {
  std::string_view location;
  std::string_view message;
};

/// A message that shows only a symptom, and its cause.
struct Diagnosis {
  std::string_view symptom;
  heddle_status status;
  std::string_view cause;
};

constexpr std::array<Diagnosis, 6> diagnoses = {{
    {"GL_KHR_cooperative_matrix", HEDDLE_STATUS_UNSUPPORTED,
     "cooperative matrices are not supported"},
    {"'coopmat'", HEDDLE_STATUS_UNSUPPORTED, "cooperative matrices are not supported"},
    {"cannot be used in a compute shader", HEDDLE_STATUS_UNSUPPORTED,
     "not a compute shader: it declares an 'in' or 'out' variable"},
    {"Recursion detected", HEDDLE_STATUS_COMPILE_FAILED, "recursion is not allowed"},
    {"require version 140", HEDDLE_STATUS_COMPILE_FAILED,
     "the source must start with '#version 450' or another version that has compute shaders"},
    // glslang reports every byte above 127 as this one.
    {"'\x80' : unexpected token", HEDDLE_STATUS_COMPILE_FAILED,
     "only comments may have characters that are not ASCII; look for a no-break space, a dash or "
     "an accent"},
}};

std::string_view tidy(std::string_view message) {
  if (message.starts_with("'' :")) message.remove_prefix(4);
  message.remove_prefix(std::min(message.find_first_not_of(' '), message.size()));
  return message.substr(0, std::min(message.find_last_not_of(' ') + 1, longest_message));
}

/// Shaderc writes "location: error: message", and glslang "ERROR: location: 'token' : message".
std::optional<Entry> parse_line(std::string_view line, std::string_view name) {
  constexpr std::string_view shaderc_tag = ": error: ";
  constexpr std::string_view glslang_tag = "ERROR: ";
  if (const std::size_t split = line.find(shaderc_tag); split != npos) {
    return Entry{line.substr(0, split), tidy(line.substr(split + shaderc_tag.size()))};
  }
  if (!line.starts_with(glslang_tag)) return std::nullopt;
  line.remove_prefix(glslang_tag.size());
  const std::size_t split = line.find(": '");
  if (split == npos) return Entry{name, tidy(line)};
  return Entry{line.substr(0, split), tidy(line.substr(split + 2))};
}

std::vector<Entry> first_errors(std::string_view log, std::string_view name) {
  std::vector<Entry> entries;
  while (!log.empty() && entries.size() < most_errors) {
    const std::string_view line = log.substr(0, log.find('\n'));
    log.remove_prefix(std::min(line.size() + 1, log.size()));
    // After an error, HLSL's parser says what each rule around it expected.
    const bool is_summary = line.find("compilation terminated") != npos ||
                            line.ends_with("No code generated.") || line.ends_with(": Expected ");
    const auto entry = parse_line(line, name);
    if (entry && (entries.empty() || !is_summary)) entries.push_back(*entry);
  }
  if (entries.empty()) entries.push_back({name, "the source does not compile"});
  return entries;
}

}  // namespace

void refuse_source(std::string_view log, std::string_view name, std::string_view missing_include) {
  std::string summary;
  std::string_view last_location;
  for (const auto& [location, message] : first_errors(log, name)) {
    // What follows a missing file or a diagnosed error is only its consequence.
    if (!missing_include.empty() && message.starts_with("'#include'")) {
      throw Error(HEDDLE_STATUS_COMPILE_FAILED, fmt::format("{}: {}", location, missing_include));
    }
    for (const Diagnosis& diagnosis : diagnoses) {
      if (message.find(diagnosis.symptom) == npos) continue;
      throw Error(diagnosis.status, fmt::format("{}: {}", location, diagnosis.cause));
    }
    // So, most often, is a second error on one line.
    if (std::exchange(last_location, location) == location) continue;
    summary += fmt::format("{}{}: {}", summary.empty() ? "" : "\n", location, message);
  }
  throw Error(HEDDLE_STATUS_COMPILE_FAILED, summary);
}

}  // namespace heddle::sdk::shader
