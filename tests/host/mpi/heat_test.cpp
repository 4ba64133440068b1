#include "heat.hpp"

#include <gmock/gmock.h>

#include <heddle/metrics.hpp>
#include <heddle/mpi.hpp>

namespace heddle::test {
namespace {

using DistributedField = mpi::DistributedBuffer<float, 2>;

constexpr int heat_steps = 25;

std::vector<float> field_on(const Device& device, std::size_t rows, std::size_t columns) {
  auto plate = heat::on_device(device, rows, columns);
  plate.advance(heat_steps);
  return plate.now.source.read();
}

void expect_the_field_of_one_device(const mpi::Job& job, std::size_t rows, std::size_t columns) {
  auto plate = heat::divided<DistributedField>(job, rows, columns);
  plate.advance(heat_steps);
  const std::vector<float> field = plate.now.gather();
  EXPECT_GT(reduce(plate.now), 1);
  if (job.rank() != 0) return;
  EXPECT_TRUE(field == field_on(job.device(), rows, columns)) << rows << " x " << columns;
}

TEST(Heat, RanksGiveExactlyTheFieldOfOneDevice) {
  const mpi::Job job(MPI_COMM_WORLD, "cpu");
  expect_the_field_of_one_device(job, 61, 47);
  expect_the_field_of_one_device(job, 7, 5003);
  expect_the_field_of_one_device(job, 3, 33);
  expect_the_field_of_one_device(job, 2, 33);
}

/// What this rank sends in a step, once the plate is under way.
std::uint64_t bytes_sent_in_a_step(const mpi::Job& job, std::size_t rows, Halo halo) {
  heat::Plate<mpi::Job, DistributedField> plate{
      job, rows, 35, {job, {rows, 35}, halo}, {job, {rows, 35}, halo}};
  plate.advance(3);
  job.wait_idle();
  job.runtime().metrics().reset();
  const mpi::Traffic before = job.traffic();
  plate.advance(1);
  job.wait_idle();
  const std::uint64_t sent = job.traffic().bytes_sent - before.bytes_sent;
  EXPECT_EQ(job.traffic().bytes_received - before.bytes_received, sent);
  return sent;
}

TEST(Heat, BytesSentGrowWithTheHaloAndNotWithTheField) {
  const mpi::Job job(MPI_COMM_WORLD, "cpu");
  const std::size_t neighbours = (job.rank() > 0) + (job.rank() < job.size() - 1);
  const std::size_t row_each = neighbours * 35 * sizeof(float);
  EXPECT_EQ(bytes_sent_in_a_step(job, 41, {1}), row_each);
  EXPECT_EQ(bytes_sent_in_a_step(job, 4100, {1}), row_each);
  EXPECT_EQ(bytes_sent_in_a_step(job, 41, {3}), 3 * row_each);
}

#ifdef HEDDLE_HAS_VULKAN

TEST(HeatOnVulkan, RanksGiveExactlyTheFieldOfOneDevice) {
  const mpi::Job job(MPI_COMM_WORLD, "vulkan");
  expect_the_field_of_one_device(job, 61, 47);
  expect_the_field_of_one_device(job, 2, 33);
}

// Rows of 140 bytes are misaligned for any device, so a block that moved would show.
TEST(HeatOnVulkan, OnlyHaloRowsLeaveTheDeviceOrMoveWithinIt) {
  const mpi::Job job(MPI_COMM_WORLD, "vulkan");
  for (const std::size_t rows : {41, 1001}) {
    const std::uint64_t sent = bytes_sent_in_a_step(job, rows, {1});
    std::uint64_t up = 0, down = 0, within = 0;
    for (const DeviceMetrics& moved : job.runtime().metrics().devices()) {
      up += moved.bytes_to_device;
      down += moved.bytes_from_device;
      within += moved.bytes_within_device;
    }
    EXPECT_EQ(up, sent);
    EXPECT_EQ(down, sent);
    EXPECT_LE(within, 3 * sent);
  }
}

// Backends may fuse a multiply and an add, or not. Temperatures are from 0 to 1.
TEST(GroupHeat, CpuAndVulkanTogetherGiveTheFieldOfOneDevice) {
  const Runtime runtime;
  const DeviceGroup group({runtime.device("cpu"), runtime.device("vulkan")}, {1, 1});
  auto plate = heat::divided<SplitBuffer<float, 2>>(group, 61, 47);
  plate.advance(heat_steps);
  EXPECT_THAT(plate.now.read(), testing::Pointwise(testing::FloatNear(1e-5F),
                                                   field_on(runtime.device("cpu"), 61, 47)));
}

#endif

}  // namespace
}  // namespace heddle::test
