#include <heddle/mpi/job.hpp>

#include "session.hpp"

namespace heddle::mpi {

Job::Job(MPI_Comm communicator, std::string_view selector, const Requirements& requirements,
         const RuntimeOptions& options)
    : state_(std::make_shared<detail::Session>(communicator, selector, requirements, options)) {}

int Job::rank() const noexcept { return state_->link->rank(); }

int Job::size() const noexcept { return state_->link->size(); }

int Job::node_rank() const noexcept { return state_->node_rank; }

Device Job::device() const noexcept { return state_->device; }

const Traffic& Job::traffic() const noexcept { return state_->traffic; }

void Job::wait_idle() const {
  state_->link->finish_work();
  state_->link->or_abort([&] { runtime().wait_idle(); });
}

void Job::abort(std::string_view message) const noexcept { state_->link->abort(message); }

void Job::run(const std::function<void()>& work) const noexcept {
  try {
    work();
  } catch (...) {
    state_->link->abort_with_exception();
  }
}

Scalar detail::combine(const Job& job, Scalar value, Combiner combiner) {
  return JobAccess::session(job).link->combine(value, combiner);
}

}  // namespace heddle::mpi
