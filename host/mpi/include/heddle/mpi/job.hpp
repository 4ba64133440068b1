#pragma once

#include <mpi.h>

#include <heddle/algorithms.hpp>

namespace heddle::mpi {

namespace detail {
struct JobAccess;
class Session;
}  // namespace detail

/// What this rank's halo exchanges have come to. Later releases may add fields at the end.
struct Traffic {
  /// One for each loop in which it sent or received rows.
  std::uint64_t exchanges = 0;
  /// The empty ones too, which say that rows have not changed.
  std::uint64_t messages_sent = 0;
  std::uint64_t bytes_sent = 0;
  std::uint64_t bytes_received = 0;
};

/// The ranks of a communicator, each with a runtime and a device. Copies are the same job.
///
/// Every rank makes the same collective calls in the same order. Making a job is one, and so is
/// dropping the last of its handles and buffers, which may also be left until after `MPI_Finalize`.
/// MPI is called only on the caller's thread, so use them all from one that may call it.
///
/// A wrong call throws `invalid_argument`. Any other failure calls `abort`. If a rank leaves the
/// job early, by an exception or otherwise, calls that wait for it throw `cancelled`.
class HEDDLE_API Job {
 public:
  /// Collective. The application has called `MPI_Init`, and keeps its communicator to itself.
  ///
  /// The ranks of a node take turns among the devices that the selector matches, or that the
  /// configuration does if it is empty. They divide the node's cores, unless the CPU backend's
  /// `threads` is set.
  explicit Job(MPI_Comm communicator, std::string_view selector = {},
               const Requirements& requirements = {}, const RuntimeOptions& options = {});
  Job(const Job&) = default;
  Job& operator=(const Job&) = default;

  /// In the communicator.
  [[nodiscard]] int rank() const noexcept;
  [[nodiscard]] int size() const noexcept;

  /// Among its ranks on this node.
  [[nodiscard]] int node_rank() const noexcept;

  /// This rank's.
  [[nodiscard]] Device device() const noexcept;
  [[nodiscard]] Runtime runtime() const noexcept { return device().runtime(); }
  [[nodiscard]] const Traffic& traffic() const noexcept;

  /// Waits for this rank's work. It is not collective.
  void wait_idle() const;

  /// Writes the rank and the message to standard error, and ends every process with `MPI_Abort`.
  [[noreturn]] void abort(std::string_view message) const noexcept;

  /// Calls `work`, and `abort` with the message of anything that it throws.
  void run(const std::function<void()>& work) const noexcept;

 private:
  friend detail::JobAccess;
  std::shared_ptr<detail::Session> state_;
};

namespace detail {
HEDDLE_API Scalar combine(const Job& job, Scalar value, Combiner combiner);
}

/// Collective. Combines one number from each rank, and gives every rank the same bits.
template <WideNumber T>
[[nodiscard]] T reduce(const Job& job, T value, Combiner combiner = sum) {
  return detail::combine(job, value, combiner).template as<T>();
}

}  // namespace heddle::mpi
