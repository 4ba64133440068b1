#include "queue/queue.hpp"

#include <cstring>
#include <future>
#include <random>

#include "rig.hpp"
#include "spy.hpp"

namespace heddle::vulkan {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;

const std::string step_kernel = R"(
    layout(local_size_x = 1) in;
    layout(binding = 0) readonly buffer X { uint x[]; };
    layout(binding = 1) buffer Y { uint y[]; };
    layout(push_constant) uniform P { uint add; };
    void main() { y[gl_WorkGroupID.x] = 3 * y[gl_WorkGroupID.x] + x[gl_WorkGroupID.x] + add; })";

sdk::Fill fill(const sdk::Slot& slot, std::uint32_t pattern) {
  return {slot.buffer, slot.offset, slot.size, pattern};
}

sdk::Slot word(sdk::Buffer* buffer, std::uint64_t index) { return {buffer, 4 * index, 4}; }

const Values ok{HEDDLE_STATUS_OK};

using Queues = Rig;

TEST_F(Queues, CopiesTakeAnyOffsetAndSize) {
  const sdk::Slot source = upload({0x44332211, 0x88776655});
  const sdk::Slot target{allocate(7), 0, 7};
  run({sdk::Copy{source.buffer, 1, target.buffer, 0, 7}, fill(word(target.buffer, 0), 0xAABBCCDD),
       sdk::Copy{source.buffer, 0, target.buffer, 3, 2}});
  EXPECT_EQ(read(target), (Values{0x11BBCCDD, 0x00887722}));
}

TEST_F(Queues, RandomBatchesRunAsIfOneByOne) {
  constexpr std::uint32_t piece = 4;
  constexpr std::uint32_t pieces = 6;
  sdk::Kernel* step = kernel(step_kernel);
  Values model(std::size_t{piece} * pieces);
  const sdk::Slot all = upload(model);
  std::mt19937 random(11);
  for (std::uint32_t value = 1; value <= 300; ++value) {
    const std::size_t from = random() % pieces * piece;
    const std::size_t to = (from + (1 + random() % (pieces - 1)) * piece) % model.size();
    const std::vector<sdk::Slot> slots{{all.buffer, 4 * from, 16}, {all.buffer, 4 * to, 16}};
    const auto kind = random() % 8;
    if (kind == 0) submit({fill(slots[1], value)});
    if (kind == 1) submit({sdk::Copy{all.buffer, 4 * from, all.buffer, 4 * to, 16}});
    if (kind > 1) submit({dispatch(step, slots, Values{value}, {piece, 1, 1})});
    for (std::size_t i = 0; i < piece; ++i) {
      model[to + i] = kind == 0   ? value
                      : kind == 1 ? model[from + i]
                                  : 3 * model[to + i] + model[from + i] + value;
    }
  }
  EXPECT_EQ(read(all), model);
}

TEST_F(Queues, OnlyDependentCommandsGetABarrier) {
  const Spy<&DeviceFunctions::CmdPipelineBarrier> barriers(device());
  sdk::Kernel* step = kernel(step_kernel);
  const sdk::Slot x = upload({1});
  const std::vector<sdk::Slot> first{x, zeros(1)};
  const std::vector<sdk::Slot> second{x, zeros(1)};
  const Values add{0};
  run({dispatch(step, first, add), dispatch(step, second, add)});
  EXPECT_EQ(barriers.calls(), 0);
  run({dispatch(step, first, add), dispatch(step, second, add), dispatch(step, first, add)});
  EXPECT_EQ(barriers.calls(), 1);
  EXPECT_EQ(read(first[1]), Values{13});
  EXPECT_EQ(barriers.calls(), 2) << "the host's read needs one";
}

TEST_F(Queues, ValidationReportsAMissingBarrierAcrossSubmits) {
  const Spy<&DeviceFunctions::CmdPipelineBarrier> dropped(device(), [] { return VK_INCOMPLETE; });
  Gate gate(device());
  sdk::Buffer* buffer = allocate(4);
  submit({fill(word(buffer, 0), 1)});
  const heddle_ticket second = submit({fill(word(buffer, 0), 2)});
  gate.open();
  EXPECT_TRUE(queue().wait(second, std::nullopt));
  EXPECT_THAT(host.take(HEDDLE_LOG_ERROR), HasSubstr("SYNC-HAZARD-WRITE-AFTER-WRITE"));
}

TEST_F(Queues, ABatchCompletesWithNoWaitAndItsCallbackMaySubmit) {
  struct Chain {
    sdk::Queue& queue;
    std::vector<sdk::Command> commands;
    int left = 5;
    std::promise<void> done;

    static void next(void* context, const heddle_status*, std::uint64_t, heddle_string) {
      auto& chain = *static_cast<Chain*>(context);
      if (chain.left-- == 0) return chain.done.set_value();
      chain.queue.submit(chain.commands, sdk::Completion({context, next}));
    }
  };
  Chain chain{queue(), {fill(word(allocate(4), 0), 1)}};
  const auto done = chain.done.get_future();
  Chain::next(&chain, nullptr, 0, {});
  done.wait();
  EXPECT_TRUE(queue().wait(5, std::nullopt));
}

TEST_F(Queues, ABacklogSharesOneSubmissionAndOnlyItCanBeCancelled) {
  const Spy<&DeviceFunctions::QueueSubmit> submits(device());
  Gate gate(device());
  constexpr std::uint32_t batches = Queue::depth + 3;
  const sdk::Slot all{allocate(4 * batches), 0, 4 * batches};
  std::vector<heddle_ticket> tickets{submit({fill(all, 0)})};
  for (std::uint32_t i = 1; i < batches; ++i) {
    tickets.push_back(submit({fill(word(all.buffer, i), i)}));
  }
  queue().cancel(tickets[1]);
  queue().cancel(tickets[5]);
  EXPECT_FALSE(queue().wait(tickets[0], 0ns));
  EXPECT_FALSE(queue().wait(tickets[6], 1ms));
  gate.open();
  EXPECT_TRUE(queue().wait(tickets[6], std::nullopt));
  EXPECT_THAT(completions(), ElementsAre(ok, ok, ok, ok, ok, Values{HEDDLE_STATUS_CANCELLED}, ok));
  EXPECT_EQ(submits.calls(), Queue::depth + 1);
  EXPECT_EQ(read(all), (Values{0, 1, 2, 3, 4, 0, 6}));
}

TEST_F(Queues, ManyRunAtOnceAndSeeEachOthersCompletedWrites) {
  sdk::Kernel* step = kernel(step_kernel);
  const sdk::Slot x = upload({1});
  std::vector<sdk::Slot> ys(6);
  for (sdk::Slot& y : ys) y = zeros(1);
  std::vector<std::jthread> threads;
  for (const sdk::Slot& y : ys) {
    threads.emplace_back([&] {
      const auto own = device().create_queue();
      const std::vector<sdk::Slot> slots{x, y};
      const Values add{1};
      const std::vector<sdk::Command> commands{dispatch(step, slots, add)};
      const sdk::Completion ignore({nullptr, [](auto...) {}});
      heddle_ticket last = 0;
      for (int i = 0; i < 10; ++i) last = own->submit(commands, ignore);
      own->wait(last, std::nullopt);
    });
  }
  threads.clear();
  for (const sdk::Slot& y : ys) EXPECT_EQ(read(y), Values{59048});
}

TEST_F(Queues, AWarmQueueMakesNoVulkanObjects) {
  adapter.properties.push_descriptor.maxPushDescriptors = 0;
  const Spy<&DeviceFunctions::CreateBuffer> buffers(device());
  const Spy<&DeviceFunctions::CreateDescriptorPool> pools(device());
  const Spy<&DeviceFunctions::AllocateCommandBuffers> command_buffers(device());
  const std::vector<sdk::Slot> slots{upload({1}), zeros(1)};
  const Values add{0};
  sdk::Dispatch part = dispatch(kernel(step_kernel), slots, add);
  part.grid = {2, 1, 1};
  const auto made_after = [&](std::size_t rounds) {
    for (std::size_t i = 0; i < rounds; ++i) run(std::vector<sdk::Command>(50, part));
    return buffers.calls() + pools.calls() + command_buffers.calls();
  };
  const int warm = made_after(Queue::depth);
  EXPECT_EQ(made_after(5 * Queue::depth), warm);
}

TEST_F(Queues, AWrongDispatchIsRefusedAndNeverCompletes) {
  sdk::Kernel* step = kernel(step_kernel);
  EXPECT_THAT(error_of([&] { submit({dispatch(step, {})}); }).what(), HasSubstr("has 0 slots"));
  EXPECT_TRUE(completions().empty());
  EXPECT_EQ(read(upload({4})), Values{4});
}

TEST_F(Queues, ASubmitThatRunsOutOfMemoryFailsAloneAndLeavesTheQueueUsable) {
  std::atomic<VkResult> result = VK_ERROR_OUT_OF_DEVICE_MEMORY;
  const Spy<&DeviceFunctions::QueueSubmit> submits(device(), [&] { return result.load(); });
  const sdk::Fill command = fill(word(allocate(4), 0), 1);
  EXPECT_TRUE(queue().wait(submit({command, command}), std::nullopt));
  EXPECT_THAT(completions(),
              ElementsAre(Values{HEDDLE_STATUS_OUT_OF_MEMORY, HEDDLE_STATUS_CANCELLED}));
  result = VK_SUCCESS;
  EXPECT_EQ(read(upload({4})), Values{4});
}

TEST_F(Queues, ALostDeviceFailsItsBatchAndEveryLaterCall) {
  const Spy<&DeviceFunctions::QueueSubmit> submits(device(), [] { return VK_ERROR_DEVICE_LOST; });
  const sdk::Fill command = fill(word(allocate(4), 0), 1);
  EXPECT_TRUE(queue().wait(submit({command, command}), std::nullopt));
  EXPECT_THAT(completions(), ElementsAre(Values(2, HEDDLE_STATUS_DEVICE_LOST)));
  EXPECT_EQ(error_of([&] { submit({command}); }).status(), HEDDLE_STATUS_DEVICE_LOST);
  EXPECT_EQ(error_of([&] { allocate(4); }).status(), HEDDLE_STATUS_DEVICE_LOST);
}

using Kernels = Rig;

TEST_F(Kernels, OneThatTheDriverCannotCompileIsACompileFailure) {
  const Spy<&DeviceFunctions::CreateComputePipelines> broken(device(),
                                                             [] { return VK_ERROR_UNKNOWN; });
  const sdk::Error error = error_of([&] { kernel(step_kernel); });
  EXPECT_EQ(error.status(), HEDDLE_STATUS_COMPILE_FAILED);
  EXPECT_THAT(error.what(), HasSubstr("the driver of llvmpipe"));
}

using Memory = Rig;
constexpr std::uint64_t mib = 1 << 20;

TEST_F(Memory, SmallBuffersShareBlocksAndEmptyBlocksGoBack) {
  std::vector<std::unique_ptr<sdk::Buffer>> buffers(100);
  for (auto& buffer : buffers) buffer = device().create_buffer(mib, HEDDLE_MEMORY_DEVICE);
  EXPECT_EQ(device().allocator().block_count(), 3U);
  buffers.push_back(device().create_buffer(200 * mib, HEDDLE_MEMORY_DEVICE));
  EXPECT_EQ(device().allocator().block_count(), 4U);
  buffers.clear();
  EXPECT_EQ(device().allocator().block_count(), 1U);
}

TEST_F(Memory, RunningOutIsAStatusAndFreeingCuresIt) {
  adapter.properties.memory.memoryHeaps[0].size = 64 * mib;
  device().create_buffer(4, HEDDLE_MEMORY_DEVICE).reset();
  auto most = device().create_buffer(60 * mib, HEDDLE_MEMORY_DEVICE);
  for (const std::uint64_t size : {5 * mib, 65 * mib, UINT64_MAX}) {
    EXPECT_EQ(error_of([&] { allocate(size); }).status(), HEDDLE_STATUS_OUT_OF_MEMORY);
  }
  EXPECT_EQ(read(upload({4})), Values{4}) << "a smaller block should still fit";
  most.reset();
  EXPECT_NE(allocate(5 * mib), nullptr);
}

TEST_F(Memory, TheDriversRefusalIsOutOfMemory) {
  const Spy<&DeviceFunctions::AllocateMemory> refuse(device(),
                                                     [] { return VK_ERROR_OUT_OF_DEVICE_MEMORY; });
  EXPECT_EQ(error_of([&] { allocate(4); }).status(), HEDDLE_STATUS_OUT_OF_MEMORY);
}

TEST_F(Memory, TheLimitOnAllocationsIsKeptAndNamed) {
  adapter.properties.core.limits.maxMemoryAllocationCount = 1;
  allocate(10 * mib);
  allocate(10 * mib);
  EXPECT_THAT(error_of([&] { allocate(20 * mib); }).what(), HasSubstr("only 1 allocations"));
}

TEST_F(Memory, IncoherentMemoryIsFlushedAndInvalidatedInWholeAtoms) {
  adapter.properties.memory.memoryTypes[0].propertyFlags &= ~VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
  const Spy<&DeviceFunctions::FlushMappedMemoryRanges> flushes(device());
  const Spy<&DeviceFunctions::InvalidateMappedMemoryRanges> invalidations(device());
  sdk::Buffer* source = allocate(5, HEDDLE_MEMORY_READBACK);
  sdk::Buffer* target = allocate(300, HEDDLE_MEMORY_READBACK);
  std::memcpy(source->host_pointer(), "warp", 5);
  run({sdk::Copy{source, 0, target, 61, 5}});
  EXPECT_STREQ(static_cast<char*>(target->host_pointer()) + 61, "warp");
  EXPECT_EQ(flushes.calls(), 1);
  EXPECT_EQ(invalidations.calls(), 1);
}

TEST_F(Memory, UniformsGivenByValueLieFurtherApartThanADeviceCanOverread) {
  adapter.properties.robustness.robustUniformBufferAccessSizeAlignment = 256;
  Allocator allocator(device().context());
  ConstantArena arena(allocator);
  const std::array<std::byte, 4> bytes{};
  EXPECT_EQ(arena.add(bytes).range, 4U);
  EXPECT_EQ(arena.add(bytes).offset, 256U);
}

TEST_F(Memory, PaddingThatADeviceLetsAKernelReadIsZeroed) {
  adapter.properties.robustness.robustStorageBufferAccessSizeAlignment = 4;
  const sdk::Slot odd{allocate(5), 0, 5};
  const sdk::Slot padded{odd.buffer, 0, 8};
  run({fill(padded, ~0U)});
  launch(kernel(step_kernel), {odd, zeros(1)}, {0});
  EXPECT_EQ(read(padded), (Values{~0U, 0xFF}));
}

}  // namespace
}  // namespace heddle::vulkan
