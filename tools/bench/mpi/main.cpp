// The heat example on ranks of one thread each, against one process with as many threads. The two
// take turns, so that a busy machine slows both. All the ranks are on one machine.
// Usage: mpirun -n 2 heddle-mpi-bench [ROWS COLUMNS ROUNDS]
#include <cmath>
#include <cstdio>
#include <thread>

#include <sched.h>

#include <heddle/mpi.hpp>

#include "heat.hpp"
#include "timing.hpp"

namespace {

using heddle::mpi::Job;
using heddle::timing::median;
using Field = heddle::mpi::DistributedBuffer<float, 2>;

/// Even, so that each turn starts with the same two buffers.
constexpr int steps_per_turn = 20;
/// Enough for an interior and two edges.
constexpr std::size_t fewest_rows = 3;

heddle::RuntimeOptions with_threads(int count) {
  return heddle::RuntimeOptions().set_backend_option("cpu", "threads", std::to_string(count));
}

/// Runs `work` on rank 0 with the cores of every rank, while the others sleep.
void on_rank_0(const Job& job, const std::function<void()>& work) {
  cpu_set_t own;
  cpu_set_t all;
  sched_getaffinity(0, sizeof own, &own);
  MPI_Allreduce(&own, &all, sizeof own, MPI_BYTE, MPI_BOR, MPI_COMM_WORLD);
  if (job.rank() == 0) {
    sched_setaffinity(0, sizeof all, &all);
    work();
    sched_setaffinity(0, sizeof own, &own);
  }
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Ibarrier(MPI_COMM_WORLD, &request);
  for (int done = 0; MPI_Test(&request, &done, MPI_STATUS_IGNORE), done == 0;) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
}

/// Milliseconds a step, on the slowest rank.
double time_ranks(const Job& job, const std::function<void()>& turn) {
  MPI_Barrier(MPI_COMM_WORLD);
  const double own = heddle::timing::milliseconds([&] { turn(), job.wait_idle(); });
  return reduce(job, own, heddle::maximum) / steps_per_turn;
}

/// One step in plain C++, against what the ranks make of the same field.
void check_a_step(const std::vector<float>& before, const std::vector<float>& after,
                  std::size_t columns) {
  for (std::size_t k = 0; k < before.size(); ++k) {
    const float around = before[k < columns ? k : k - columns] +
                         before[k + columns < before.size() ? k + columns : k] +
                         before[k % columns == 0 ? k : k - 1] +
                         before[(k + 1) % columns == 0 ? k : k + 1];
    if (!(std::abs(before[k] + 0.2F * (around - 4 * before[k]) - after[k]) <= 1e-6F)) {
      throw std::runtime_error("the ranks' step is wrong at element " + std::to_string(k));
    }
  }
}

void measure(const Job& job, std::size_t rows, std::size_t columns, std::size_t rounds) {
  const auto ranks = static_cast<std::size_t>(job.size());
  if (ranks < 2 || rows < 2 * fewest_rows * ranks || columns == 0 || rounds == 0) {
    throw std::invalid_argument(
        "it takes two ranks or more, six rows a rank, a column and a round");
  }
  auto shared = heat::divided<Field>(job, rows, columns);
  auto thin = heat::divided<Field>(job, fewest_rows * ranks, columns);
  std::optional<decltype(heat::on_device(job.device(), rows, columns))> whole;
  on_rank_0(job, [&] {
    whole = heat::on_device(heddle::Runtime(with_threads(job.size())).device("cpu"), rows, columns);
  });

  std::vector<double> threaded, ranked, ratios, fixed, launches;
  // The first round compiles, and touches the memory.
  for (std::size_t round = 0; round <= rounds; ++round) {
    double alone = 0;
    on_rank_0(job, [&] {
      alone = heddle::timing::milliseconds([&] {
        whole->advance(steps_per_turn);
        whole->where.runtime().wait_idle();
      });
    });
    const double together = time_ranks(job, [&] { shared.advance(steps_per_turn); });
    const double least = time_ranks(job, [&] { thin.advance(steps_per_turn); });
    // Nothing writes `now`, so its halo stays fresh after the first step.
    const auto repeat = [&](int steps) {
      for (int step = 0; step < steps; ++step) {
        parallel_for(job, {0, thin.rows}, {0, columns}, thin.now, thin.next, 0.2F, heat::step);
      }
    };
    repeat(1), job.wait_idle();
    const double without_exchange = time_ranks(job, [&] { repeat(steps_per_turn); });
    if (round == 0) continue;
    threaded.push_back(alone / steps_per_turn);
    ranked.push_back(together);
    ratios.push_back(threaded.back() / together);
    fixed.push_back(least);
    launches.push_back(without_exchange);
  }

  const std::vector<float> field = shared.now.gather();
  const std::uint64_t sent_before = job.traffic().bytes_sent;
  shared.advance(1);
  const std::vector<float> later = shared.now.gather();
  const std::uint64_t sent = reduce(job, job.traffic().bytes_sent - sent_before, heddle::maximum);
  if (job.rank() != 0) return;
  if (field != whole->now.source.read()) throw std::runtime_error("the two fields differ");
  check_a_step(field, later, columns);

  const std::size_t block = (rows + ranks - 1) / ranks;
  const double row = (median(ranked) - median(fixed)) / static_cast<double>(block - fewest_rows);
  std::printf("heat, %zu x %zu floats on %s; medians of %zu turns of %d steps; results checked\n",
              rows, columns, job.device().name().c_str(), rounds, steps_per_turn);
  std::printf("one process of %zu threads: %.3f ms a step\n", ranks, median(threaded));
  std::printf("%zu ranks of one thread:    %.3f ms a step\n", ranks, median(ranked));
  std::printf("speed of the ranks:       %.1f%% (turns from %.1f%% to %.1f%%)\n",
              100 * median(ratios), 100 * std::ranges::min(ratios), 100 * std::ranges::max(ratios));
  std::printf("time per row:             %.3f us\n", 1000 * row);
  std::printf("launches, per step:       %.1f us\n", 1000 * (median(launches) - fewest_rows * row));
  std::printf("exchange, per step:       %.1f us\n", 1000 * (median(fixed) - median(launches)));
  std::printf("sent by a rank, per step: %s bytes\n", std::to_string(sent).c_str());
}

}  // namespace

int main(int argc, char** argv) {
  int threading = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &threading);
  const Job job(MPI_COMM_WORLD, "cpu", {}, with_threads(1));
  job.run([&] {
    if (argc == 1) return measure(job, 4096, 2048, 15);
    if (argc != 4) throw std::invalid_argument("usage: heddle-mpi-bench [ROWS COLUMNS ROUNDS]");
    measure(job, std::stoul(argv[1]), std::stoul(argv[2]), std::stoul(argv[3]));
  });
  MPI_Finalize();
}
