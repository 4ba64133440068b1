#include <chrono>
#include <thread>

#include <heddle/mpi.hpp>

#include "tools/expect_error.hpp"

namespace heddle::test {
namespace {

unsigned threads_of(const mpi::Job& job) {
  for (const Setting& setting : job.runtime().settings()) {
    if (setting.key == "backends.cpu.threads") return std::stoul(setting.value);
  }
  return 0;
}

TEST(Jobs, RanksShareTheCoresUnlessThreadsAreSet) {
  const mpi::Job job(MPI_COMM_WORLD, "cpu");
  EXPECT_EQ(job.node_rank(), job.rank());
  EXPECT_GE(threads_of(job), 1U);
  EXPECT_LE(reduce(job, threads_of(job)),
            std::max<unsigned>(std::thread::hardware_concurrency(), job.size()));
  const auto five = RuntimeOptions().set_backend_option("cpu", "threads", 5);
  EXPECT_EQ(threads_of(mpi::Job(MPI_COMM_WORLD, "cpu", {}, five)), 5U);
}

TEST(Jobs, TheDeviceFollowsTheConfigurationAndTheRequirements) {
  const Requirements on_host{.features = {Feature::host_memory}};
  EXPECT_EQ(mpi::Job(MPI_COMM_WORLD, "", on_host).device().id(), Runtime().device(on_host).id());
}

TEST(Jobs, AJobHasOnlyTheRanksOfItsCommunicatorWhichTheApplicationMayFree) {
  const mpi::Job world(MPI_COMM_WORLD, "cpu");
  MPI_Comm half = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, world.rank() % 2, 0, &half);
  const mpi::Job job(half, "cpu");
  MPI_Comm_free(&half);
  EXPECT_EQ(job.rank(), world.rank() / 2);
  EXPECT_EQ(reduce(job, 1), (world.size() + 1 - world.rank() % 2) / 2);
  expect_error(ErrorCode::invalid_argument, {"MPI_COMM_NULL"}, [&] { const mpi::Job none(half); });
}

TEST(Jobs, ARankMayLeaveLongAfterTheOthers) {
  for (const int delay : {700, 0}) {
    const mpi::Job job(MPI_COMM_WORLD, "cpu");
    EXPECT_EQ(reduce(job, 1), job.size());
    if (job.rank() == 0) std::this_thread::sleep_for(std::chrono::milliseconds(delay));
  }
}

TEST(Jobs, AnExceptionThatTakesEveryRankOutDoesNotAbort) {
  expect_error(ErrorCode::cancelled, {"rank 0"}, [] {
    const mpi::Job job(MPI_COMM_WORLD, "cpu");
    if (job.rank() == 0) throw Error(ErrorCode::cancelled, "rank 0 gives up");
    static_cast<void>(reduce(job, 1));
  });
  const mpi::Job next(MPI_COMM_WORLD, "cpu");
  EXPECT_EQ(reduce(next, 1), next.size());
}

}  // namespace
}  // namespace heddle::test
