#pragma once

#include <atomic>

#include "kernels/translation.hpp"

namespace heddle::detail {

struct CachedModule {
  Translation translation;
  /// Of all the translation, so it changes with any included file.
  Digest digest;
  /// It was translated here and no kernel has been built from it yet. The first one counts as
  /// compiled, even if a `reflect` did the translating and the code is on disk.
  mutable std::atomic<bool> is_new = false;
};

}  // namespace heddle::detail
