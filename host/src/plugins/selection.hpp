// Choosing a device by selectors and requirements.
#pragma once

#include "plugins/backend.hpp"
#include "settings/selector.hpp"

namespace heddle::detail {

struct Choice {
  /// One or none, unless `automatic`.
  std::vector<Accelerator*> devices;
  bool automatic = false;
  std::vector<PassedOver> passed_over;
};

/// Tries the selectors in order, and starts only the backends that those tried name.
[[nodiscard]] Choice choose_device(std::list<Backend>& backends, const SelectorList& wanted,
                                   const Requirements& requirements);

/// As `choose_device`, but finding none throws `no_device`, with the reasons and what is present.
[[nodiscard]] Choice require_device(std::list<Backend>& backends, const SelectorList& wanted,
                                    const Requirements& requirements);

}  // namespace heddle::detail
