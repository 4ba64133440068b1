// Every rank runs every test. `mpi_test ending NAME` is another program, which must fail.
#include <heddle/mpi.hpp>

#include "endings.hpp"
#include "tools/expect_error.hpp"

int main(int argc, char** argv) {
  using namespace heddle;
  if (argc == 3 && std::string_view(argv[1]) == "ending") return test::run_ending(argv[2]);
  GTEST_FLAG_SET(brief, true);
  testing::InitGoogleTest(&argc, argv);
  const auto make_job = [] { return mpi::Job(MPI_COMM_WORLD, "cpu"); };

  test::expect_error(ErrorCode::invalid_argument, {"MPI_Init"}, make_job);
  int threading = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &threading);
  const mpi::DistributedBuffer<int> survivor(make_job(), {10}, {.rows = 1});
  const int status = RUN_ALL_TESTS();
  MPI_Finalize();

  test::expect_error(ErrorCode::invalid_argument, {"finalised"}, make_job);
  test::expect_error(ErrorCode::invalid_argument, {"finalised"},
                     [&] { static_cast<void>(reduce(survivor)); });
  return testing::UnitTest::GetInstance()->Failed() ? 1 : status;
}
