#include "device_choice.hpp"

namespace heddle::mpi::detail {

std::size_t turn_among(std::span<const DeviceInfo> matches, int node_rank) {
  std::vector<std::size_t> alike;
  for (std::size_t i = 0; i < matches.size(); ++i) {
    if (matches[i].backend == matches[0].backend && matches[i].kind == matches[0].kind) {
      alike.push_back(i);
    }
  }
  return alike[static_cast<std::size_t>(node_rank) % alike.size()];
}

Device device_for_rank(const Runtime& runtime, std::string_view selector,
                       const Requirements& requirements, int node_rank) {
  Device best =
      selector.empty() ? runtime.device(requirements) : runtime.device(selector, requirements);
  if (best.id() == "auto") return best;

  // A search that is refused every device shows all that its selectors match.
  const std::string listed = "it is only being listed";
  Requirements refusing = requirements;
  refusing.reject = [&](const DeviceInfo& info) {
    return (requirements.reject ? requirements.reject(info) : std::nullopt).value_or(listed);
  };
  const Selection search =
      selector.empty() ? runtime.select(refusing) : runtime.select(selector, refusing);

  std::vector<DeviceInfo> matches;
  std::string winner;
  for (const PassedOver& each : search.passed_over) {
    if (each.reason != listed) continue;
    if (matches.empty() && each.device == best.id()) winner = each.selector;
    if (each.selector == winner) matches.push_back(runtime.device(each.device).info());
  }
  return matches.empty() ? best : runtime.device(matches[turn_among(matches, node_rank)].id);
}

}  // namespace heddle::mpi::detail
