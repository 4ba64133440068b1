#include <atomic>
#include <numeric>
#include <thread>

#include <heddle/mpi.hpp>

#include "tools/expect_error.hpp"

namespace heddle::test {
namespace {

using Line = mpi::DistributedBuffer<int>;

class Distributed : public testing::Test {
 protected:
  /// 1, 2, 3 and so on.
  static std::vector<int> rising(std::size_t count) {
    std::vector<int> values(count);
    std::iota(values.begin(), values.end(), 1);
    return values;
  }

  template <std::size_t Rank>
  void expect_contents(const mpi::DistributedBuffer<int, Rank>& buffer,
                       const std::vector<int>& wanted) const {
    const int root = job.size() - 1;
    EXPECT_EQ(buffer.gather(root), job.rank() == root ? wanted : std::vector<int>());
  }

  const mpi::Job job{MPI_COMM_WORLD, "cpu"};
};

TEST_F(Distributed, AHaloMayBeWiderThanBlocksOrThanTheArray) {
  for (const auto& [count, halo] : {std::pair{9, 5}, {3, 7}, {50, 4}, {0, 1}}) {
    const auto size = static_cast<std::size_t>(count);
    const Line in(job, {size}, {static_cast<std::size_t>(halo)}), out(job, {size});
    in.scatter(rising(size));
    parallel_for(job, {0, count}, halo, in, out, [](auto i, auto reach, auto a, auto sums) {
      for_(max(i - reach, 0), min(i + reach + 1, a.size()), [&](auto k) { sums[i] += a[k]; });
    });
    std::vector<int> wanted(size);
    for (int i = 0; i < count; ++i) {
      for (int k = std::max(i - halo, 0); k <= std::min(i + halo, count - 1); ++k) {
        wanted[i] += k + 1;
      }
    }
    expect_contents(out, wanted);
  }
}

TEST_F(Distributed, APartOfAVolumeIsUpdatedInPlaceWithATableThatEachRankHas) {
  const mpi::DistributedBuffer<int, 3> volume(job, {14, 2, 3}, {1});
  std::vector<int> wanted = rising(volume.size());
  volume.scatter(wanted, job.size() / 2);
  const auto weights = job.runtime().buffer(std::vector{1, 2, 3});
  for (const int colour : {0, 1, 0}) {
    parallel_for(job, {1, 13}, {0, 2}, {1, 3}, weights, volume, colour,
                 [](auto i, auto j, auto k, auto w, auto a, auto parity) {
                   if_(i % 2 == parity,
                       [&] { a(i, j, k) = a(i - 1, j, k) + w[k] * a(i + 1, j, k); });
                 });
    for (int at = 6; at < 13 * 6; ++at) {
      if (at / 6 % 2 != colour || at % 3 == 0) continue;
      wanted[at] = wanted[at - 6] + (at % 3 + 1) * wanted[at + 6];
    }
  }
  expect_contents(volume, wanted);
}

TEST_F(Distributed, HalosMoveOnlyWhenStaleAndAboutToBeRead) {
  const Line a(job, {20}, {1}), b(job, {20}, {1});
  const auto exchanges_for = [&](const Line& from, const Line& to) {
    const std::uint64_t before = job.traffic().exchanges;
    parallel_for(job, {0, 20}, from, to, [](auto i, auto x, auto y) { y[i] = x[i] + 1; });
    return job.traffic().exchanges - before;
  };
  EXPECT_EQ(exchanges_for(a, b), 0U);
  EXPECT_EQ(exchanges_for(a, b), 0U);
  EXPECT_EQ(exchanges_for(b.without_halo(), a), 0U);
  EXPECT_EQ(exchanges_for(b, a), 1U);
  EXPECT_EQ(exchanges_for(b, a), 0U);
  b.edit_block().fill(6);
  EXPECT_EQ(exchanges_for(b, a), 1U);
  expect_contents(a, std::vector(20, 7));
}

TEST_F(Distributed, OneRankMayEditItsBlockAlone) {
  const Line a(job, {20}, {1}), b(job, {20}, {1});
  const int edge = reduce(job, job.rank() == 0 ? static_cast<int>(a.own_rows().end) : 0);
  for (const int value : {3, 4}) {
    if (job.rank() == 0) a.edit_block().fill(value);
    parallel_for(job, {1, 20}, a, b, [](auto i, auto x, auto y) { y[i] = x[i - 1]; });
    std::vector<int> wanted(20);
    std::fill_n(wanted.begin() + 1, std::min(edge, 19), value);
    expect_contents(b, wanted);
  }
}

// No rank sends its rows until rank 0's interior has run, which rank 0 shows through shared memory.
TEST_F(Distributed, TheInteriorRunsWhileHalosAreAwaited) {
  int* shared = nullptr;
  MPI_Win window = MPI_WIN_NULL;
  MPI_Aint size = job.rank() == 0 ? sizeof(int) : 0;
  int unit = 1;
  MPI_Win_allocate_shared(size, unit, MPI_INFO_NULL, MPI_COMM_WORLD, &shared, &window);
  MPI_Win_shared_query(window, 0, &size, &unit, &shared);
  const std::atomic_ref ran(*shared);
  if (job.rank() == 0) ran = 0;
  {
    const auto options = RuntimeOptions().set_print_sink([&](std::string_view) { ran = 1; });
    const mpi::Job printing(MPI_COMM_WORLD, "cpu", {}, options);
    const Line a(printing, {40}, {1}), b(printing, {40});
    a.scatter(rising(40));
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(30);
    while (job.rank() != 0 && ran == 0 && std::chrono::steady_clock::now() < deadline) {
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    EXPECT_TRUE(job.rank() == 0 || ran == 1);
    parallel_for(printing, {0, 39}, a, b, [](auto i, auto x, auto y) {
      y[i] = x[i + 1];
      if_(i == 0, [] { print("the interior\n"); });
    });
    EXPECT_EQ(reduce(b), 40 * 41 / 2 - 1);
  }
  MPI_Win_free(&window);
}

TEST_F(Distributed, BlocksAndHalosMayTakeSeveralMessages) {
  const std::size_t columns = (4 << 20) + 3;
  const mpi::DistributedBuffer<int, 2> wide(job, {2, columns}, {1}), ends(job, {2, 1});
  std::vector<int> values(job.rank() == 0 ? wide.size() : 0);
  if (job.rank() == 0) values[columns - 1] = 5, values.back() = 8;
  wide.scatter(values);
  parallel_for(job, {0, 2}, wide, ends,
               [](auto i, auto a, auto last) { last[i] = a(1 - i, a.extent(1) - 1); });
  expect_contents(ends, {8, 5});
  EXPECT_TRUE(wide.gather() == values);
}

TEST_F(Distributed, EveryRankGetsTheSameReductionEvenWithNoRows) {
  const Line line(job, {3});
  line.scatter(std::vector{-4, -2, -7});
  EXPECT_EQ(reduce(line), -13);
  EXPECT_EQ(reduce(line, product), -56);
  EXPECT_EQ(reduce(line, minimum), -7);
  EXPECT_EQ(reduce(line, maximum), -2);
  EXPECT_EQ(reduce(job, job.rank() == 0 ? UINT64_MAX : 1, maximum), UINT64_MAX);
  const float total = reduce(job, job.rank() % 2 == 0 ? 1e8F / 3 : -0.7F);
  EXPECT_EQ(reduce(job, total, minimum), reduce(job, total, maximum));
}

TEST_F(Distributed, AWrongCallThrowsOnEveryRankAndTheJobGoesOn) {
  const auto refused = [](const char* part, const std::function<void()>& action) {
    expect_error(ErrorCode::invalid_argument, {part}, action);
  };
  const auto copy = [](auto i, auto x, auto y) { y[i] = x[i] + 1; };
  const Line line(job, {2}), longer(job, {3});
  const Line foreign(mpi::Job(MPI_COMM_WORLD, "cpu"), {2});
  const auto plain = job.runtime().buffer<int>(2);
  refused("writes argument 2", [&] { parallel_for(job, {0, 2}, line, plain, copy); });
  refused("2 and 3 rows", [&] { parallel_for(job, {0, 2}, line, longer, copy); });
  refused("not within the 2 rows", [&] { parallel_for(job, {0, 3}, line, line, copy); });
  refused("another job", [&] { parallel_for(job, {0, 2}, line, foreign, copy); });
  refused("the root", [&] { line.scatter(rising(3)); });
  refused("the root is -1", [&] { static_cast<void>(line.gather(-1)); });
  refused("ranks differ", [&] { const Line odd(job, {job.rank() == 0 ? 4U : 5U}); });
  expect_error(ErrorCode::limit_exceeded, {"more ranks"},
               [&] { const mpi::DistributedBuffer<int, 2> vast(job, {1 << 20, 1 << 20}); });
  EXPECT_EQ(reduce(line), 0);
}

}  // namespace
}  // namespace heddle::test
