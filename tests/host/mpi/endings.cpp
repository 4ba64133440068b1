#include "endings.hpp"

#include <iostream>

#include <heddle/mpi.hpp>

#include "heat.hpp"

namespace heddle::test {
namespace {

void work_until(const std::string& ending) {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const auto here = [&](std::string_view kind) { return rank == 1 && ending.starts_with(kind); };
  const mpi::Job job(MPI_COMM_WORLD, here("missing_device") ? "abacus" : "cpu");
  auto plate = heat::divided<mpi::DistributedBuffer<float, 2>>(job, 8, 4000);
  plate.advance(2);

  if (ending == "compile_error") {
    Loop loop = Loop(job.device()).set_name("too wide");
    if (rank == 1) loop.set_block({1 << 20});
    parallel_for({job, loop}, {0, 8}, {0, 1}, plate.now, heat::discs);
  }
  if (ending == "kernel_failure") {
    parallel_for({job, Loop(job.device()).set_name("picky")}, {0, 8},
                 [](auto i) { assert_that(i != 7, "row {} is cursed", i); });
  }
  const auto fail = [] { throw std::runtime_error("the disk is full"); };
  if (here("exception_in_run")) job.run(fail);
  if (here("exception")) fail();
  if (here("early_return")) return;

  if (ending == "exception_while_others_are_stuck") {
    MPI_Recv(&rank, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }
  if (ending == "early_return_while_another_is_stuck") {
    if (rank == 2) MPI_Recv(&rank, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    try {
      plate.advance(2);
    } catch (const Error& error) {
      std::cerr << "caught: " + std::string(error.what()) + "\n";
    }
    return;
  }
  plate.advance(2);
}

struct Finalizer {
  ~Finalizer() {
    if (armed) MPI_Finalize();
  }
  bool armed;
};

}  // namespace

int run_ending(const std::string& name) {
  int threading = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &threading);
  const Finalizer after_the_handler{name != "exception_past_finalize"};
  try {
    const Finalizer before_the_handler{!after_the_handler.armed};
    work_until(name);
    return 0;
  } catch (const std::exception& error) {
    std::cerr << "caught: " + std::string(error.what()) + "\n";
    return 1;
  }
}

}  // namespace heddle::test
