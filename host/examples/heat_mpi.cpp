// The plate of heat.cpp, shared among the ranks of an MPI job.
// Usage: mpirun -n RANKS heat_mpi PICTURE.png [DEVICE]
#include <heddle/mpi.hpp>

#include "heat.hpp"
#include "heat_report.hpp"

int main(int argc, char** argv) {
  int threading = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &threading);
  const heddle::mpi::Job job(MPI_COMM_WORLD, argc > 2 ? argv[2] : "");

  // An exception on any rank ends them all, with its message.
  job.run([&] {
    if (argc < 2) throw std::invalid_argument("usage: heat_mpi PICTURE.png [DEVICE]");
    const int rows = 180, columns = 320, steps = 400;
    auto plate = heat::divided<heddle::mpi::DistributedBuffer<float, 2>>(job, rows, columns);
    const float before = heddle::reduce(plate.now);
    plate.advance(steps);
    const float after = heddle::reduce(plate.now);
    const float hottest = heddle::reduce(plate.now, heddle::maximum);
    const std::vector<float> field = plate.now.gather();
    if (job.rank() != 0) return;
    heat::save_picture(job.device(), field, columns, argv[1]);
    heat::print_summary(after / before, hottest);
  });
  MPI_Finalize();
}
