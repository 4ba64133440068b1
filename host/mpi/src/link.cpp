#include "link.hpp"

#include <cstdio>
#include <thread>

#include <fmt/core.h>

namespace heddle::mpi::detail {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

/// While the device has work, MPI is polled at intervals that grow between these. Spinning would
/// take a core from the CPU backend, and not polling would stall all but the shortest messages.
constexpr auto shortest_nap = 50us;
constexpr auto longest_nap = 400us;

/// How long a rank that leaves in good order waits before it tells the others, who are most likely
/// about to leave too.
constexpr auto quiet_time = 500ms;

/// How long MPI_Finalize waits for the others, after an exception.
constexpr auto grace_time = 3s;

constexpr int notice_tag = 0;

bool all_done(std::span<MPI_Request> requests, MPI_Status* statuses = MPI_STATUSES_IGNORE) {
  int done = 0;
  MPI_Testall(static_cast<int>(requests.size()), requests.data(), &done, statuses);
  return done != 0;
}

bool done_within(std::span<MPI_Request> requests, Clock::duration limit) {
  for (const Clock::time_point start = Clock::now(); !all_done(requests);) {
    const Clock::duration waited = Clock::now() - start;
    if (waited >= limit) return false;
    waited < 1ms ? std::this_thread::yield() : std::this_thread::sleep_for(longest_nap);
  }
  return true;
}

bool finalised() {
  int flag = 0;
  MPI_Finalized(&flag);
  return flag != 0;
}

/// Sums and products of signed integers are done unsigned, so that they wrap.
MPI_Datatype datatype_for(ScalarType type, Combiner combiner) {
  const bool wraps = combiner == sum || combiner == product;
  switch (type) {
    case ScalarType::int32: return wraps ? MPI_UINT32_T : MPI_INT32_T;
    case ScalarType::int64: return wraps ? MPI_UINT64_T : MPI_INT64_T;
    case ScalarType::uint32: return MPI_UINT32_T;
    case ScalarType::uint64: return MPI_UINT64_T;
    case ScalarType::float32: return MPI_FLOAT;
    case ScalarType::float64: return MPI_DOUBLE;
    default: throw Error(ErrorCode::invalid_argument, "reduce takes numbers of 32 or 64 bits");
  }
}

MPI_Op operation_for(Combiner combiner) {
  switch (combiner) {
    case sum: return MPI_SUM;
    case product: return MPI_PROD;
    case minimum: return MPI_MIN;
    case maximum: return MPI_MAX;
  }
  throw Error(ErrorCode::invalid_argument, "reduce was given an unknown combiner");
}

}  // namespace

std::shared_ptr<Link> Link::open(MPI_Comm communicator) {
  auto link = std::make_shared<Link>(communicator);
  // MPI_Finalize deletes the attributes of MPI_COMM_SELF first, while all of MPI still works.
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_finalize, &link->key_, nullptr);
  MPI_Comm_set_attr(MPI_COMM_SELF, link->key_, new std::shared_ptr<Link>(link));
  return link;
}

Link::Link(MPI_Comm communicator) {
  const auto refuse = [](const std::string& reason) {
    throw Error(ErrorCode::invalid_argument, "cannot make a heddle::mpi::Job: " + reason);
  };
  int flag = 0;
  MPI_Initialized(&flag);
  if (flag == 0) refuse("MPI is not initialised; call MPI_Init or MPI_Init_thread first");
  if (finalised()) refuse("MPI has been finalised");
  if (communicator == MPI_COMM_NULL) refuse("the communicator is MPI_COMM_NULL");
  MPI_Comm_test_inter(communicator, &flag);
  if (flag != 0) refuse("it takes no intercommunicator");

  MPI_Comm_rank(communicator, &rank_);
  MPI_Comm_size(communicator, &size_);
  if (MPI_Comm_dup(communicator, &data_) != MPI_SUCCESS) abort("MPI_Comm_dup failed");
  MPI_Comm_set_errhandler(data_, MPI_ERRORS_ARE_FATAL);
  MPI_Comm_dup(data_, &control_);
}

void Link::require_open() const {
  if (state_ != State::open) throw Error(ErrorCode::invalid_argument, "MPI has been finalised");
  if (deserted_) throw_deserted();
}

void Link::begin_step() {
  require_open();
  ++steps_;
}

void Link::wait(std::span<MPI_Request> requests, MPI_Status* statuses) {
  for (auto nap = shortest_nap; !all_done(requests, statuses);) {
    check_work();
    read_notices();
    if (earliest_.steps < steps_) {
      deserted_ = true;
      throw_deserted();
    }
    if (work_.empty()) {
      std::this_thread::yield();
    } else {
      or_abort([&] { static_cast<void>(work_.back().wait_for(nap)); });
      nap = std::min(2 * nap, longest_nap);
    }
  }
}

bool Link::agree(std::span<const std::int64_t> numbers) {
  begin_step();
  // The greatest complement is that of the least number.
  std::vector<std::int64_t> own;
  for (const std::int64_t number : numbers) {
    own.push_back(number);
    own.push_back(~number);
  }
  operands_ = own;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Iallreduce(MPI_IN_PLACE, operands_.data(), static_cast<int>(own.size()), MPI_INT64_T, MPI_MAX,
                 data_, &request);
  wait({&request, 1});
  return operands_ == own;
}

Scalar Link::combine(Scalar value, Combiner combiner) {
  MPI_Datatype type = datatype_for(value.type(), combiner);
  MPI_Op operation = operation_for(combiner);
  begin_step();
  operands_.assign(2, 0);
  value.store(&operands_[0]);
  // MPI_Allreduce is free to round differently on each rank, which could part them at a test for
  // convergence.
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Ireduce(&operands_[0], &operands_[1], 1, type, operation, 0, data_, &request);
  wait({&request, 1});
  MPI_Ibcast(&operands_[1], 1, type, 0, data_, &request);
  wait({&request, 1});
  return Scalar::load(value.type(), &operands_[1]);
}

void Link::watch(Event event) {
  work_.push_back(std::move(event));
  check_work();
}

void Link::check_work() {
  for (; !work_.empty() && work_.front().done(); work_.pop_front()) {
    if (const std::optional<Error> error = work_.front().error()) abort(error->what());
  }
}

void Link::finish_work() {
  for (; !work_.empty(); work_.pop_front()) or_abort([&] { work_.front().wait(); });
}

void Link::abort(std::string_view message) const noexcept {
  std::fflush(stdout);
  std::fprintf(stderr, "heddle: rank %d of %d: %.*s\n", rank_, size_,
               static_cast<int>(message.size()), message.data());
  std::fflush(stderr);
  // Aborting only the job's ranks would leave any others waiting for them.
  if (!finalised()) MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
  std::_Exit(EXIT_FAILURE);
}

void Link::abort_with_exception() const noexcept {
  try {
    throw;
  } catch (const std::exception& error) {
    abort(error.what());
  } catch (...) {
    abort("an exception that is not a std::exception");
  }
}

void Link::read_notices() {
  for (;;) {
    int arrived = 0;
    MPI_Iprobe(MPI_ANY_SOURCE, notice_tag, control_, &arrived, MPI_STATUS_IGNORE);
    if (arrived == 0) return;
    receive_notice();
  }
}

void Link::receive_notice() {
  Notice notice;
  MPI_Recv(&notice, sizeof notice, MPI_BYTE, MPI_ANY_SOURCE, notice_tag, control_,
           MPI_STATUS_IGNORE);
  ++notices_received_;
  if (notice.steps < earliest_.steps) earliest_ = notice;
}

void Link::throw_deserted() const {
  throw Deserted(fmt::format("rank {} cannot go on: rank {} has left the job {}", rank_,
                             earliest_.rank,
                             earliest_.by_exception != 0 ? "with an exception" : "early"));
}

void Link::tell_others(bool by_exception) {
  read_notices();
  // They have been told as much already.
  if (earliest_.steps <= steps_) return;
  own_notice_ = {steps_, rank_, by_exception ? 1 : 0};
  for (int other = 0; other < size_; ++other) {
    if (other == rank_) continue;
    MPI_Isend(&own_notice_, sizeof own_notice_, MPI_BYTE, other, notice_tag, control_,
              &own_notices_.emplace_back());
  }
  done_within(own_notices_, quiet_time);
}

void Link::leave() noexcept {
  if (state_ == State::open && close()) MPI_Comm_delete_attr(MPI_COMM_SELF, key_);
}

bool Link::close() {
  // A rank that was deserted has had its exception, even if a handler caught that inside the job.
  const bool unwinding = deserted_ || std::uncaught_exceptions() > exceptions_;
  unwinding ? check_work() : finish_work();
  work_.clear();
  state_ = unwinding ? State::unwound : State::closed;
  disorder_ = unwinding ? 1 : 0;
  MPI_Iallreduce(MPI_IN_PLACE, &disorder_, 1, MPI_INT, MPI_MAX, control_, &all_left_);
  if (unwinding || !done_within({&all_left_, 1}, quiet_time)) tell_others(unwinding);
  if (unwinding) return false;
  done_within({&all_left_, 1}, Clock::duration::max());
  if (disorder_ != 0) return false;

  // A message that is never received could turn up on a later communicator.
  const int told = own_notices_.empty() ? 0 : 1;
  int tellers = 0;
  MPI_Allreduce(&told, &tellers, 1, MPI_INT, MPI_SUM, control_);
  while (notices_received_ < tellers - told) receive_notice();
  done_within(own_notices_, Clock::duration::max());
  MPI_Comm_free(&control_);
  MPI_Comm_free(&data_);
  return true;
}

void Link::await_others_or_abort() {
  if (done_within({&all_left_, 1}, grace_time)) return;
  if (std::current_exception()) abort_with_exception();
  abort("an exception took this rank out of the job, and the others have not followed");
}

int Link::on_finalize(MPI_Comm /*self*/, int key, void* holder, void* /*unused*/) {
  auto* shared = static_cast<std::shared_ptr<Link>*>(holder);
  Link& link = **shared;
  if (link.state_ == State::open) link.close();
  if (link.state_ == State::unwound) link.await_others_or_abort();
  MPI_Comm_free_keyval(&key);
  // After disorder, MPI may yet use the link's memory.
  if (link.disorder_ == 0) delete shared;
  return MPI_SUCCESS;
}

}  // namespace heddle::mpi::detail
