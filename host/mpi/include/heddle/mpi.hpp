// Runs loops across the ranks of an MPI communicator. Link `Heddle::mpi`. docs/scaling.md is the
// guide.
#pragma once

#include <heddle/mpi/distributed_buffer.hpp>
#include <heddle/mpi/job.hpp>
#include <heddle/mpi/parallel_for.hpp>

namespace heddle {

using mpi::parallel_for;
using mpi::reduce;

}  // namespace heddle
