#include <numeric>

#include <sys/mman.h>

#include "host/fixture.hpp"

namespace heddle::test {
namespace {

using Buffers = HostTest;

TEST_F(Buffers, NeedNoBackend) {
  const auto buffer = runtime().buffer(Words{1, 2, 3, 4});
  buffer.slice(1).copy_from(buffer.slice(0, 3));
  buffer.write(Words{9}, 3);
  EXPECT_THAT(buffer.read(), ElementsAre(1, 1, 2, 9));
  EXPECT_EQ(probe.instances, 0);
}

TEST_F(Buffers, TakeBracedListsAndContainers) {
  const auto listed = runtime().buffer<std::uint32_t>({1, 2, 3});
  listed.write({7, 8}, 1);
  Words copy(3), filled(1);
  const auto first = runtime().borrow_for_output(copy), second = runtime().borrow(filled);
  when_all({first.copy_from(listed), second.fill(5)}).wait();
  first.sync();
  EXPECT_THAT(runtime().buffer<std::uint32_t>(copy).read(), ElementsAre(1, 7, 8));
  EXPECT_THAT(second.read(), ElementsAre(5));
}

TEST_F(Buffers, ANewOneIsClearedOnTheDeviceWithNoUpload) {
  const auto source = runtime().buffer<std::uint32_t>(1000);
  const auto target = runtime().buffer<std::uint32_t>(1000);
  mixer(gpu).launch(groups(1), {source, target, 1}).wait();
  EXPECT_EQ(probe.bytes_copied, 0U);
  EXPECT_THAT(target.read(), Each(1));
}

TEST_F(Buffers, ANewOneOfAnyLengthIsZerosToItsLastByte) {
  for (const std::size_t size : {1, 3, 4, 7, 66}) {
    std::ptrdiff_t zeros = 0;
    setter(gpu,
           [&](const mock::Run& run) { zeros = std::ranges::count(run.slots[0], std::byte{0}); })
        .launch(groups(1), {runtime().buffer<std::byte>(size), 0})
        .wait();
    EXPECT_EQ(zeros, size);
  }
}

TEST_F(Buffers, AKernelThatOnlyWritesKeepsWhatItLeavesAlone) {
  const auto buffer = runtime().buffer(Words{1, 2});
  compile(gpu, set_source, [](const mock::Run& run) {
    run.buffer(0)[0] = 7;
  }).launch(groups(1), {buffer, 0});
  EXPECT_THAT(buffer.read(), ElementsAre(7, 2));
}

TEST_F(Buffers, ADeviceOnHostMemoryWorksOnBorrowedMemoryItself) {
  Words memory{1, 2, 3};
  const auto buffer = runtime().borrow(memory);
  const void* seen = nullptr;
  setter(cpu, [&](const mock::Run& run) {
    seen = run.slots[0].data();
  }).launch(groups(1), {buffer.slice(1), 5});
  buffer.sync();
  EXPECT_EQ(seen, &memory[1]);
  EXPECT_THAT(memory, ElementsAre(1, 5, 5));
  EXPECT_EQ(buffer.map().data(), memory.data());
  EXPECT_EQ(probe.bytes_copied, 0U);
}

TEST_F(Buffers, SyncBringsResultsBackToBorrowedMemory) {
  Words memory{1, 2};
  const auto buffer = runtime().borrow(memory);
  mixer(gpu).launch(groups(1), {buffer, buffer, 0});
  buffer.sync();
  EXPECT_THAT(memory, ElementsAre(4, 8));
}

TEST_F(Buffers, BorrowedMemoryThatCannotBeImportedIsCopied) {
  alignas(4) std::array<std::byte, 9> memory{};
  const auto buffer = runtime().borrow(std::span(memory).subspan(1));
  setter(cpu).launch(groups(1), {buffer, 0x01010101});
  buffer.sync();
  EXPECT_EQ(std::ranges::count(memory, std::byte{1}), 8);
  expect_error(ErrorCode::invalid_argument, {"aligned"},
               [&] { static_cast<void>(buffer.as<std::uint32_t>().map()); });
}

TEST_F(Buffers, AReadOnlyMappingIsNeverWritten) {
  void* pages = mmap(nullptr, 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  ASSERT_NE(pages, MAP_FAILED);
  const auto source = runtime().borrow(std::span(static_cast<const std::uint32_t*>(pages), 1024));
  const auto target = runtime().buffer<std::uint32_t>(4);
  for (const char* device : {cpu, gpu})
    mixer(device).launch(groups(1), {source.slice(1), target, 1});
  EXPECT_THAT(target.read(), Each(4));
  expect_error(ErrorCode::invalid_argument, {"'target'", "read-only"},
               [&] { setter(cpu).launch(groups(1), {source, 1}); });
  expect_error(ErrorCode::invalid_argument, {"read-only"},
               [&] { source.any().copy_from(source.any()); });
  source.sync();
  munmap(pages, 4096);
}

TEST_F(Buffers, OnlyWhatADeviceLacksIsMoved) {
  const auto source = runtime().buffer(Words(1024, 1));
  const auto target = runtime().buffer<std::uint32_t>(1024);
  const Kernel kernel = mixer(gpu);
  kernel.launch(groups(1), {source.slice(0, 256), target, 0}).wait();
  EXPECT_EQ(probe.bytes_copied.exchange(0), 1024U);
  kernel.launch(groups(1), {source, target, 0});
  kernel.launch(groups(1), {source, target, 0}).wait();
  EXPECT_EQ(probe.bytes_copied.exchange(0), 3072U);
  EXPECT_THAT(source.read(), Each(1));
  EXPECT_THAT(target.slice(255, 2).read(), ElementsAre(13, 4));
  EXPECT_EQ(probe.bytes_copied.exchange(0), 8U);
}

TEST_F(Buffers, LongTransfersShareBoundedStaging) {
  Words values(10 << 20);
  std::iota(values.begin(), values.end(), 0);
  const auto buffer = runtime().buffer(values);
  const Kernel kernel = compile(gpu, set_source);
  kernel.launch(groups(1), {buffer, 0});
  EXPECT_TRUE(buffer.read() == values);
  values.back() = 1;
  buffer.write(values);
  EXPECT_TRUE(std::ranges::equal(buffer.map_read(), values));
  EXPECT_LE(probe.staging_bytes, 48U << 20);
}

TEST_F(Buffers, AShortWriteDoesNotWaitForEarlierLaunches) {
  for (const char* device : {cpu, gpu}) {
    gate.open = false;
    const auto buffer = runtime().buffer<std::uint32_t>(2);
    gated_setter(device).launch(groups(1), {buffer, 1});
    Words values{5};
    buffer.write(values);
    values[0] = 0;
    gate.open = true;
    EXPECT_THAT(buffer.read(), ElementsAre(5, 1));
  }
}

TEST_F(Buffers, EmptyOnesAllowEveryCall) {
  for (const auto& empty :
       {Buffer<float>(), runtime().buffer<float>(0), runtime().buffer<float>(2).slice(2)}) {
    EXPECT_THAT(empty.read(), IsEmpty());
    EXPECT_TRUE(empty.fill(1).done());
    EXPECT_TRUE(empty.copy_from(empty).done());
    EXPECT_EQ(empty.map().size(), 0U);
    empty.write({});
    empty.sync();
  }
}

TEST_F(Buffers, WrongSizesAreRefused) {
  const auto buffer = runtime().buffer<std::uint32_t>(3);
  constexpr ErrorCode wrong = ErrorCode::invalid_argument;
  expect_error(wrong, {"buffer of 3"}, [&] { static_cast<void>(buffer.slice(4)); });
  expect_error(wrong, {"buffer of 3"}, [&] { static_cast<void>(buffer.slice(2, SIZE_MAX)); });
  expect_error(wrong, {"12 bytes", "8-byte"}, [&] { static_cast<void>(buffer.as<double>()); });
  expect_error(wrong, {"12 bytes", "has 8"}, [&] { buffer.copy_from(buffer.slice(1)); });
  expect_error(wrong, {"5 bytes"}, [&] { buffer.any().fill(std::array<std::byte, 5>{}); });
  expect_error(ErrorCode::limit_exceeded, {},
               [&] { static_cast<void>(runtime().buffer<double>(SIZE_MAX / 4)); });
}

TEST_F(Buffers, OneFromAnotherRuntimeIsRefused) {
  const auto foreign = Runtime(options).buffer<std::uint32_t>(1);
  expect_error(ErrorCode::invalid_argument, {"another runtime"},
               [&] { setter(cpu).launch(groups(1), {foreign, 1}); });
  expect_error(ErrorCode::invalid_argument, {"another runtime"},
               [&] { runtime().buffer<std::uint32_t>(1).copy_from(foreign); });
}

}  // namespace
}  // namespace heddle::test
