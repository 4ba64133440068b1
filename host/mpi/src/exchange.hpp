#pragma once

#include "array.hpp"

namespace heddle::mpi::detail {

/// Brings the halos of some arrays up to date, in two halves with the interior's launch between.
/// A rank whose block has not changed sends empty messages, so any rank may edit its own
/// unannounced.
class Exchange {
 public:
  /// Posts the receives, and queues the copies of the rows to send. A device's queue is in order,
  /// so after the interior's launch these would wait for it.
  Exchange(Session& session, std::span<Array* const> arrays);

  /// Sends, waits for the messages, and queues the copies into the halos.
  void finish();

 private:
  Session& session_;
  std::span<Array* const> arrays_;
  std::vector<MPI_Request> requests_;
};

}  // namespace heddle::mpi::detail
