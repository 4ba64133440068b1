#pragma once

#include <heddle/group.hpp>
#include <heddle/mpi/job.hpp>

namespace heddle::mpi {

namespace detail {
class Array;
}

/// A distributed buffer whose element and rank are known at run time. `DistributedBuffer` documents
/// the calls.
class HEDDLE_API AnyDistributedBuffer {
 public:
  AnyDistributedBuffer(const Job& job, ElementType element, std::span<const std::size_t> extents,
                       Halo halo);
  AnyDistributedBuffer(const AnyDistributedBuffer&) = default;
  AnyDistributedBuffer& operator=(const AnyDistributedBuffer&) = default;

  /// The job that it was made for.
  [[nodiscard]] const Job& job() const noexcept;

  [[nodiscard]] std::span<const std::size_t> extents() const noexcept;
  [[nodiscard]] std::size_t size() const noexcept;

  /// What a loop that is given this handle may read.
  [[nodiscard]] Halo halo() const noexcept { return halo_; }
  [[nodiscard]] AnyDistributedBuffer without_halo() const noexcept;

  [[nodiscard]] Range own_rows() const noexcept;
  [[nodiscard]] AnyBuffer block() const;
  [[nodiscard]] AnyBuffer edit_block() const;

  /// On the root, the span has every element. Elsewhere it is ignored.
  void scatter(std::span<const std::byte> source, int root) const;
  void gather(std::span<std::byte> target, int root) const;

  [[nodiscard]] Scalar reduce(Combiner combiner) const;

 private:
  friend detail::JobAccess;
  std::shared_ptr<detail::Array> state_;
  Halo halo_;
};

/// A row-major array whose rows are dealt to the ranks in blocks, in order and as evenly as can be.
/// A rank holds only its own block, which may be empty, and its halo. Copies share the elements.
template <Element T, std::size_t Rank = 1>
  requires(!std::is_const_v<T> && Rank >= 1 && Rank <= 3)
class DistributedBuffer {
 public:
  using value_type = T;
  using Extents = std::array<std::size_t, Rank>;

  /// Collective. Zeros. The halo may be wider than a block. Throws `limit_exceeded` unless each
  /// extent, and the elements of a block with its halo, fit an `int`.
  DistributedBuffer(const Job& job, const Extents& extents, Halo halo = {})
      : any_(job, element_type_of<T>, extents, halo) {}

  /// The same buffer, typed at run time.
  [[nodiscard]] const AnyDistributedBuffer& any() const noexcept { return any_; }

  /// Of the whole array: the number of elements in all, and in one dimension below `Rank`.
  [[nodiscard]] std::size_t size() const noexcept { return any_.size(); }
  [[nodiscard]] std::size_t extent(std::size_t dimension) const noexcept {
    return any_.extents()[dimension];
  }

  /// The same elements, for a loop that reads only row `i` of them and so needs no exchange.
  [[nodiscard]] DistributedBuffer without_halo() const {
    DistributedBuffer narrow = *this;
    narrow.any_ = any_.without_halo();
    return narrow;
  }

  /// This rank's rows, and their elements.
  [[nodiscard]] Range own_rows() const noexcept { return any_.own_rows(); }
  [[nodiscard]] Buffer<const T> block() const { return Buffer<const T>(any_.block()); }

  /// The same elements, to change up to the next `parallel_for` on this buffer. Call it again for
  /// later changes. The other ranks need not call it.
  [[nodiscard]] Buffer<T> edit_block() const { return Buffer<T>(any_.edit_block()); }

  /// Collective. Replaces every element from the root's `source`. That of other ranks is ignored.
  void scatter(std::span<const T> source, int root = 0) const {
    any_.scatter(std::as_bytes(source), root);
  }

  /// Collective. Gives the root every element, and other ranks none.
  [[nodiscard]] std::vector<T> gather(int root = 0) const {
    std::vector<T> values(any_.job().rank() == root ? size() : 0);
    any_.gather(std::as_writable_bytes(std::span(values)), root);
    return values;
  }

 private:
  AnyDistributedBuffer any_;
};

/// Collective. Combines all the elements, and gives every rank the same bits. A sum of floats may
/// differ with the number of ranks.
template <WideNumber T, std::size_t Rank>
[[nodiscard]] T reduce(const DistributedBuffer<T, Rank>& input, Combiner combiner = sum) {
  return input.any().reduce(combiner).template as<T>();
}

}  // namespace heddle::mpi
