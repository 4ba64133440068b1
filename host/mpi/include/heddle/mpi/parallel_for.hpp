#pragma once

#include <heddle/mpi/distributed_buffer.hpp>

namespace heddle::mpi {

/// On which job a `parallel_for` runs, and how. A `Job` converts to one.
class JobLoop {
 public:
  JobLoop(const Job& job, std::source_location site = std::source_location::current())
      : job_(job), loop_(job.device(), site) {}

  /// With the name, block and checking of `settings`, which is made from `job.device()`.
  JobLoop(const Job& job, Loop settings) : job_(job), loop_(std::move(settings)) {}

  /// What it was made from.
  [[nodiscard]] const Job& job() const noexcept { return job_; }
  [[nodiscard]] const Loop& settings() const noexcept { return loop_; }

 private:
  Job job_;
  Loop loop_;
};

namespace detail {

/// One argument of a loop.
struct Operand {
  bool is_buffer = false;
  /// Null for any other kind. For this kind, each launch is told which rows to bind.
  const AnyDistributedBuffer* distributed = nullptr;
  AnyBuffer part{};
  std::size_t first_row = 0;
};

/// Runs some of the first range on this rank, with the operands as they now are.
using Launcher = std::function<Event(const Loop& loop, Range rows)>;

HEDDLE_API void run_on_job(const JobLoop& loop, Range rows, std::span<Operand> operands,
                           const Launcher& launch);

template <class T>
Operand operand_of(const T& /*given*/) {
  return {.is_buffer = !Traceable<T>};
}
template <class T>
Operand operand_of(const Placeholder<T>& /*given*/) {
  return {};
}
template <class T, std::size_t Rank>
Operand operand_of(const DistributedBuffer<T, Rank>& given) {
  return {.is_buffer = true, .distributed = &given.any()};
}

template <class T>
const T& on_this_rank(const T& given, const Operand& /*operand*/) {
  return given;
}
template <class T, std::size_t Rank>
Window<T, Rank> on_this_rank(const DistributedBuffer<T, Rank>& given, const Operand& operand) {
  Window<T, Rank> held{Buffer<T>(operand.part), operand.first_row, {}};
  std::ranges::copy(given.any().extents(), held.extents.begin());
  return held;
}

/// The last of `given` is the body.
template <class... Inner, class... Given>
void job_loop(const JobLoop& loop, Range outer, const std::tuple<Inner...>& inner,
              Given&... given) {
  const std::tuple<Given&...> all(given...);
  [&]<std::size_t... d, std::size_t... i>(std::index_sequence<d...>, std::index_sequence<i...>) {
    std::array<Operand, sizeof...(i)> operands{operand_of(std::get<i>(all))...};
    run_on_job(loop, outer, operands, [&](const Loop& local, Range rows) {
      return heddle::parallel_for(local, rows, std::get<d>(inner)...,
                                  on_this_rank(std::get<i>(all), operands[i])...,
                                  std::get<sizeof...(i)>(all));
    });
  }(std::index_sequence_for<Inner...>(), std::make_index_sequence<sizeof...(Given) - 1>());
}

}  // namespace detail

/// Collective. As `parallel_for` on one device, with each index of the first range run by the rank
/// that owns that row. A `DistributedBuffer` is indexed as a whole array, and those of one call
/// have the same number of rows. For index `i`, the lambda may write its row `i` and read the rows
/// within its halo of `i`. It may write no other kind of buffer, and reads and writes the same
/// arguments on every rank.
///
/// Stale halos of the buffers that it reads are exchanged while the rows that need none are run. It
/// returns once the halos have arrived, and the work carries on.
template <heddle::detail::NoRange... Given>
void parallel_for(const JobLoop& loop, Range range, Given&&... arguments_and_body) {
  detail::job_loop(loop, range, std::tuple(), arguments_and_body...);
}
template <heddle::detail::NoRange... Given>
void parallel_for(const JobLoop& loop, Range outer, Range inner, Given&&... arguments_and_body) {
  detail::job_loop(loop, outer, std::tuple(inner), arguments_and_body...);
}
template <heddle::detail::NoRange... Given>
void parallel_for(const JobLoop& loop, Range outer, Range middle, Range inner,
                  Given&&... arguments_and_body) {
  detail::job_loop(loop, outer, std::tuple(middle, inner), arguments_and_body...);
}

}  // namespace heddle::mpi
