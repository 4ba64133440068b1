#pragma once

#include <mutex>
#include <utility>

#include <heddle/runtime_options.hpp>

namespace heddle::cli {

/// Collects what one launch prints, and drops what later ones do. Copies share the text.
class KernelOutput {
 public:
  [[nodiscard]] PrintSink sink() const {
    return [state = state_](std::string_view text) {
      const std::lock_guard lock(state->mutex);
      if (state->listening) state->text += text;
    };
  }

  /// Gives the text so far, and collects no more until `listen`.
  [[nodiscard]] std::string take() const {
    const std::lock_guard lock(state_->mutex);
    state_->listening = false;
    return std::exchange(state_->text, {});
  }

  void listen() const {
    const std::lock_guard lock(state_->mutex);
    state_->listening = true;
  }

 private:
  struct State {
    std::mutex mutex;
    std::string text;
    bool listening = true;
  };
  std::shared_ptr<State> state_ = std::make_shared<State>();
};

}  // namespace heddle::cli
