#include "exchange.hpp"

#include "messages.hpp"

namespace heddle::mpi::detail {

// Two ranks go through the arrays in the same order, so their messages match with one tag.
Exchange::Exchange(Session& session, std::span<Array* const> arrays)
    : session_(session), arrays_(arrays) {
  if (arrays.empty()) return;
  session.link->begin_step();
  for (Array* array : arrays) {
    array->finish_copies();
    for (const Array::Transfer& receive : array->receives) {
      for_each_message(receive.staging.size(), [&](std::size_t offset, int count) {
        MPI_Irecv(&receive.staging[offset], count, MPI_BYTE, receive.rank, halo_tag,
                  session.link->communicator(), &requests_.emplace_back());
      });
    }
    if (!array->changed) continue;
    for (const Array::Transfer& send : array->sends) {
      array->copies.push_back(send.rows.read_async(send.staging));
    }
  }
}

void Exchange::finish() {
  Traffic& traffic = session_.traffic;
  const std::uint64_t bytes_before = traffic.bytes_sent + traffic.bytes_received;
  for (Array* array : arrays_) {
    array->finish_copies();
    const bool changed = std::exchange(array->changed, false);
    for (const Array::Transfer& send : array->sends) {
      for_each_message(send.staging.size(), [&](std::size_t offset, int count) {
        MPI_Isend(&send.staging[offset], changed ? count : 0, MPI_BYTE, send.rank, halo_tag,
                  session_.link->communicator(), &requests_.emplace_back());
        ++traffic.messages_sent;
      });
      if (changed) traffic.bytes_sent += send.staging.size();
    }
  }
  if (requests_.empty()) return;
  std::vector<MPI_Status> statuses(requests_.size());
  session_.link->wait(requests_, statuses.data());

  const MPI_Status* status = statuses.data();
  for (Array* array : arrays_) {
    for (const Array::Transfer& receive : array->receives) {
      int received = 0;
      for_each_message(receive.staging.size(),
                       [&](std::size_t, int) { MPI_Get_count(status++, MPI_BYTE, &received); });
      if (received == 0) continue;
      array->copies.push_back(receive.rows.write_async(receive.staging));
      session_.link->watch(array->copies.back());
      traffic.bytes_received += receive.staging.size();
    }
  }
  if (traffic.bytes_sent + traffic.bytes_received != bytes_before) ++traffic.exchanges;
}

}  // namespace heddle::mpi::detail
