// This rank's connection to the others, and the ways in which a job ends.
//
// A failure that Heddle sees aborts at once. An application's exception is harder: a destructor
// cannot learn its message, so an abort there would lose it, and MPI_Finalize would wait for ever
// for ranks that are waiting for this one. So each rank counts its collective steps, and one that
// leaves early tells the others its count. Those that wait in a later step throw, and so reach
// their own MPI_Finalize. Some may be stuck where Heddle cannot tell them. A callback at the start
// of MPI_Finalize, by when a handler has usually printed the message, gives them a few seconds and
// then aborts.
#pragma once

#include <deque>

#include <mpi.h>

#include <heddle/algorithms.hpp>

namespace heddle::mpi::detail {

/// Thrown where a rank waits for one that has left.
class Deserted : public Error {
 public:
  explicit Deserted(const std::string& message) : Error(ErrorCode::cancelled, message) {}
};

class Link {
 public:
  /// Collective. MPI shares the link until it has been left in good order, or is finalised.
  static std::shared_ptr<Link> open(MPI_Comm communicator);

  explicit Link(MPI_Comm communicator);
  Link(const Link&) = delete;
  Link& operator=(const Link&) = delete;

  /// Collective. It waits for the others, unless an exception is on its way.
  void leave() noexcept;

  [[nodiscard]] int rank() const noexcept { return rank_; }
  [[nodiscard]] int size() const noexcept { return size_; }

  /// A duplicate of the application's. Its errors are fatal, so calls on it need no checks.
  [[nodiscard]] MPI_Comm communicator() const noexcept { return data_; }

  /// Whether messages have been left under way, whose memory must then never be freed.
  [[nodiscard]] bool deserted() const noexcept { return deserted_; }

  /// Throws unless collective calls can still be made.
  void require_open() const;

  /// Every rank calls this before each round of messages, even if it has no part in that round.
  void begin_step();

  /// Waits for the requests of the present step. Throws `Deserted` if they may never end.
  void wait(std::span<MPI_Request> requests, MPI_Status* statuses = MPI_STATUSES_IGNORE);

  /// A step that says whether every rank gave the same numbers. Once it returns, all are here.
  [[nodiscard]] bool agree(std::span<const std::int64_t> numbers);

  /// A step that gives every rank the same bits.
  [[nodiscard]] Scalar combine(Scalar value, Combiner combiner);

  /// Has the job end if this work fails.
  void watch(Event event);

  /// Waits for the work that is watched.
  void finish_work();

  [[noreturn]] void abort(std::string_view message) const noexcept;

  /// The same with the message of the exception that is being handled.
  [[noreturn]] void abort_with_exception() const noexcept;

  /// For work that other ranks count on.
  template <class Action>
  decltype(auto) or_abort(const Action& action) const {
    try {
      return action();
    } catch (const Deserted&) {
      throw;
    } catch (...) {
      abort_with_exception();
    }
  }

 private:
  enum class State { open, unwound, closed };

  /// What a rank that has left says.
  struct Notice {
    std::int64_t steps = INT64_MAX;
    std::int64_t rank = 0;
    std::int64_t by_exception = 0;
  };

  static int on_finalize(MPI_Comm self, int key, void* holder, void* unused);

  void check_work();
  void read_notices();
  void receive_notice();
  [[noreturn]] void throw_deserted() const;
  void tell_others(bool by_exception);
  /// Gives whether the communicators could be freed.
  bool close();
  void await_others_or_abort();

  MPI_Comm data_ = MPI_COMM_NULL;
  /// For leaving, when `data_` may be stuck in a collective call.
  MPI_Comm control_ = MPI_COMM_NULL;
  int rank_ = 0;
  int size_ = 0;
  int key_ = MPI_KEYVAL_INVALID;
  int exceptions_ = std::uncaught_exceptions();
  State state_ = State::open;
  std::deque<Event> work_;

  std::int64_t steps_ = 0;
  Notice earliest_;
  int notices_received_ = 0;
  bool deserted_ = false;

  // MPI may use these after the call that gave them to it has thrown or returned.
  std::vector<std::int64_t> operands_;
  Notice own_notice_;
  std::vector<MPI_Request> own_notices_;
  /// It ends once every rank has left, and says whether any did so in disorder.
  MPI_Request all_left_ = MPI_REQUEST_NULL;
  int disorder_ = 0;
};

}  // namespace heddle::mpi::detail
