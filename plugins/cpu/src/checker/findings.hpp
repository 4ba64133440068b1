#pragma once

#include <array>
#include <map>

#include <heddle/sdk/reports.hpp>

#include "checker/invocation.hpp"
#include "probes.hpp"

namespace heddle::cpu::checker {

/// One invocation at one probe.
struct Sighting {
  std::uint32_t probe = 0;
  Invocation by;
  /// The probe's values. For an access, its byte offset and the size of its memory.
  std::vector<std::uint64_t> values;
};

struct Finding {
  heddle_report_kind kind = HEDDLE_REPORT_OTHER;
  std::uint64_t count = 0;
  /// Rises with each example that one workgroup gives.
  std::uint64_t serial = 0;
  /// The earliest instance, in the lowest workgroup that has any.
  std::vector<Sighting> example;
};

/// The faults that one thread has seen, counted by kind and probes.
class Findings {
 public:
  /// Counts a fault in `group`, and calls `describe` for its sightings if it is the best example.
  template <class Describe>
  void add(heddle_report_kind kind, std::array<std::uint32_t, 2> probes, std::uint64_t group,
           const Describe& describe, std::uint64_t count = 1) {
    Finding& finding = findings_[{kind, probes[0], probes[1]}];
    if (finding.count == 0 || group < finding.example[0].by.group) {
      finding.example = describe();
      finding.kind = kind;
      finding.serial = ++serial_;
    }
    finding.count += count;
  }

  void move_into(std::vector<Finding>& all) {
    for (auto& [key, finding] : findings_) all.push_back(std::move(finding));
  }

 private:
  std::map<std::array<std::uint32_t, 3>, Finding> findings_;
  std::uint64_t serial_ = 0;
};

/// Puts findings into words, and folds those of one kind, line and variable, earliest first.
[[nodiscard]] std::vector<sdk::Report> write_reports(std::vector<Finding> findings,
                                                     const ProbeTable& table, sdk::Dim3 grid,
                                                     sdk::Dim3 workgroup_size);

}  // namespace heddle::cpu::checker
