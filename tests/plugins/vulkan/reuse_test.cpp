// What the queue spares the driver when work repeats.
#include "queue/queue.hpp"
#include "rig.hpp"
#include "spy.hpp"

namespace heddle::vulkan {
namespace {

class Repeats : public Rig {
 protected:
  static constexpr std::uint32_t length = 20;

  sdk::Kernel* adder() {
    return kernel(shader("layout(push_constant) uniform P { uint n; };", "y[i] += n;", 1));
  }

  /// Goes round the queue's command buffers once.
  void run_everywhere(const std::vector<sdk::Command>& commands) {
    for (std::size_t i = 0; i < Queue::depth; ++i) run(commands);
  }
};

TEST_F(Repeats, ABurstIsRecordedAgainOnlyIfSomethingInItDiffers) {
  const Spy<&DeviceFunctions::CmdDispatch> dispatches(device());
  sdk::Kernel* add = adder();
  const std::vector<sdk::Slot> first{zeros(2)}, second{zeros(2)};
  const Values one{1}, hundred{100};
  std::vector<sdk::Command> burst(length, dispatch(add, first, one));
  const auto recordings = [&] {
    const int before = dispatches.calls();
    run_everywhere(burst);
    return static_cast<std::size_t>(dispatches.calls() - before) / length;
  };
  EXPECT_EQ(recordings(), Queue::depth);
  EXPECT_EQ(recordings(), 0U);
  burst.back() = dispatch(add, first, hundred);
  EXPECT_EQ(recordings(), Queue::depth);
  burst.back() = dispatch(add, second, hundred);
  EXPECT_EQ(recordings(), Queue::depth);
  burst.back() = dispatch(add, second, hundred, {2, 1, 1});
  EXPECT_EQ(recordings(), Queue::depth);
  // Another buffer could now have the address of one in the burst.
  device().create_buffer(4, HEDDLE_MEMORY_DEVICE).reset();
  EXPECT_EQ(recordings(), Queue::depth);

  EXPECT_EQ(read(first[0]), (Values{Queue::depth * (6 * (length - 1) + 2 + 100), 0}));
  EXPECT_EQ(read(second[0]), (Values{Queue::depth * 300, Queue::depth * 200}));
}

TEST_F(Repeats, AReusedBurstIsOrderedAgainstItsNeighbours) {
  const Spy<&DeviceFunctions::CmdPipelineBarrier> barriers(device());
  const std::vector<sdk::Slot> slots{zeros(1)};
  const Values one{1};
  const std::vector<sdk::Command> burst(length, dispatch(adder(), slots, one));
  int before = barriers.calls();
  run_everywhere(burst);
  EXPECT_EQ(barriers.calls() - before, Queue::depth * length) << "one comes before the first";

  before = barriers.calls();
  submit(burst);
  submit(burst);
  EXPECT_EQ(barriers.calls(), before);
  EXPECT_EQ(read(slots[0]), Values{(Queue::depth + 2) * length});
}

TEST_F(Repeats, BuffersThatStayTheSameAreBoundOnce) {
  const Spy<&DeviceFunctions::CmdPushDescriptorSetKHR> bindings(device());
  sdk::Kernel* add = adder();
  const std::vector<sdk::Slot> first{zeros(1)}, second{zeros(1)};
  const Values one{1};
  run({dispatch(add, first, one), dispatch(add, first, one), dispatch(add, second, one),
       dispatch(adder(), second, one)});
  EXPECT_EQ(bindings.calls(), 3);
  EXPECT_EQ(read(first[0]), Values{2});
  EXPECT_EQ(read(second[0]), Values{2});
}

}  // namespace
}  // namespace heddle::vulkan
