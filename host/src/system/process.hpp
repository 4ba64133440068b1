// `fork` and `exit` happen to the whole process, so this is the library's only process-wide state.
#pragma once

#include <cstdint>
#include <functional>

namespace heddle::detail {

/// Remembers which process made it.
class ProcessMark {
 public:
  ProcessMark();

  /// True in a child. The parent's threads are gone there and its locks may be held for ever, so a
  /// child neither uses nor destroys what the parent made.
  [[nodiscard]] bool forked() const noexcept;

  /// Throws in a child.
  void refuse_if_forked() const;

 private:
  std::uint32_t generation_;
};

/// Something with threads that must be out of the drivers before their static destructors run.
class ExitListener {
 public:
  /// It may be called several times, and must return in bounded time.
  virtual void prepare_for_exit() noexcept = 0;

 protected:
  ~ExitListener() = default;
};

/// Has `listener` told of `exit`, ahead of all static destructors registered up to now. Call it
/// again to get ahead of later ones.
void listen_for_exit(ExitListener& listener);

/// Forgets `listener` and runs `destroy`, which `exit` then waits for. Once the process is exiting
/// it does neither, since the drivers may be gone.
void destroy_unless_exiting(ExitListener& listener, const std::function<void()>& destroy);

}  // namespace heddle::detail
