#include <fmt/core.h>

#include <heddle/mpi/distributed_buffer.hpp>

#include "array.hpp"
#include "messages.hpp"

namespace heddle::mpi {
namespace {

using detail::Array;
using detail::Link;
using detail::Rows;

enum class Direction { scatter, gather };

/// Once this returns every rank is in the call, so its messages can block.
void meet_at_root(const Array& array, Direction direction, std::size_t bytes, int root) {
  Link& link = array.link();
  const bool suits = link.rank() != root || bytes == array.bytes_in(array.all);
  const char* call = direction == Direction::scatter ? "scatter" : "gather";
  if (root < 0 || root >= link.size()) {
    throw Error(ErrorCode::invalid_argument,
                fmt::format("{}: the root is {}, and there are {} ranks", call, root, link.size()));
  }
  link.finish_work();
  const bool agreed =
      link.agree(std::array<std::int64_t, 3>{static_cast<std::int64_t>(direction), root, suits});
  if (!suits) {
    throw Error(ErrorCode::invalid_argument,
                fmt::format("{}: the root has {} bytes, and the distributed buffer {}", call, bytes,
                            array.bytes_in(array.all)));
  }
  if (!agreed) {
    throw Error(ErrorCode::invalid_argument,
                fmt::format("{}: the root's size is wrong, or the ranks differ on the call", call));
  }
}

/// Calls `use(rank, its part of whole)` for each rank.
template <class Byte, class Use>
void for_each_block(const Array& array, std::span<Byte> whole, const Use& use) {
  for (int rank = 0; rank < array.job.size(); ++rank) {
    const Rows rows = detail::block_of(array.all, array.job.size(), rank);
    use(rank, whole.subspan(array.bytes_in({0, rows.begin}), array.bytes_in(rows)));
  }
}

/// Calls `use(piece of this rank's block, as much host memory)` for each message.
template <class Use>
void for_each_staged_piece(const Array& array, const Use& use) {
  const AnyBuffer block = array.slice(array.own).as({});
  std::vector<std::byte> staging(std::min(block.size(), detail::longest_message));
  detail::for_each_message(block.size(), [&](std::size_t offset, int count) {
    const auto size = static_cast<std::size_t>(count);
    use(block.slice(offset, size), std::span(staging).first(size));
  });
}

void send_bytes(const Link& link, int rank, std::span<const std::byte> bytes) {
  detail::for_each_message(bytes.size(), [&](std::size_t offset, int count) {
    MPI_Send(&bytes[offset], count, MPI_BYTE, rank, detail::block_tag, link.communicator());
  });
}

void receive_bytes(const Link& link, int rank, std::span<std::byte> bytes) {
  detail::for_each_message(bytes.size(), [&](std::size_t offset, int count) {
    MPI_Recv(&bytes[offset], count, MPI_BYTE, rank, detail::block_tag, link.communicator(),
             MPI_STATUS_IGNORE);
  });
}

}  // namespace

AnyDistributedBuffer::AnyDistributedBuffer(const Job& job, ElementType element,
                                           std::span<const std::size_t> extents, Halo halo)
    : state_(std::make_shared<Array>(job, element, extents, halo)), halo_(halo) {}

const Job& AnyDistributedBuffer::job() const noexcept { return state_->job; }

std::span<const std::size_t> AnyDistributedBuffer::extents() const noexcept {
  return state_->extents;
}

std::size_t AnyDistributedBuffer::size() const noexcept {
  return state_->all.size() * state_->row_length;
}

AnyDistributedBuffer AnyDistributedBuffer::without_halo() const noexcept {
  AnyDistributedBuffer narrow = *this;
  narrow.halo_ = {};
  return narrow;
}

Range AnyDistributedBuffer::own_rows() const noexcept {
  return {state_->own.begin, state_->own.end};
}

AnyBuffer AnyDistributedBuffer::block() const { return state_->slice(state_->own).as_read_only(); }

AnyBuffer AnyDistributedBuffer::edit_block() const {
  state_->changed = true;
  return state_->slice(state_->own);
}

void AnyDistributedBuffer::scatter(std::span<const std::byte> source, int root) const {
  const Link& link = state_->link();
  meet_at_root(*state_, Direction::scatter, source.size(), root);
  state_->changed = true;
  link.or_abort([&] {
    if (link.rank() == root) {
      for_each_block(*state_, source, [&](int rank, std::span<const std::byte> bytes) {
        rank == root ? edit_block().write(bytes) : send_bytes(link, rank, bytes);
      });
      return;
    }
    for_each_staged_piece(*state_, [&](const AnyBuffer& piece, std::span<std::byte> staging) {
      receive_bytes(link, root, staging);
      piece.write(staging);
    });
  });
}

void AnyDistributedBuffer::gather(std::span<std::byte> target, int root) const {
  const Link& link = state_->link();
  meet_at_root(*state_, Direction::gather, target.size(), root);
  link.or_abort([&] {
    if (link.rank() == root) {
      for_each_block(*state_, target, [&](int rank, std::span<std::byte> bytes) {
        rank == root ? block().read(bytes) : receive_bytes(link, rank, bytes);
      });
      return;
    }
    for_each_staged_piece(*state_, [&](const AnyBuffer& piece, std::span<std::byte> staging) {
      piece.read(staging);
      send_bytes(link, root, staging);
    });
  });
}

Scalar AnyDistributedBuffer::reduce(Combiner combiner) const {
  Link& link = state_->link();
  link.require_open();
  // A later launch may have hidden the poison of one that failed.
  link.finish_work();
  return link.combine(
      link.or_abort([&] { return heddle::detail::reduce(job().device(), block(), combiner); }),
      combiner);
}

}  // namespace heddle::mpi
