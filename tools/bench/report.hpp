#pragma once

#include "bench/measure.hpp"

namespace heddle::bench {

struct Report {
  std::vector<Contender> contenders;
  /// The name of each absent contender, and why it is absent.
  std::vector<std::pair<std::string, std::string>> skipped;
  std::vector<Row> rows;
};

/// The table comes in parts, so that each row can be shown as soon as it is measured.
std::string table_head(const Report& report);
std::string table_row(const Report& report, const Row& row);
std::string table_foot(const Report& report);

std::string to_json(const Report& report);

}  // namespace heddle::bench
