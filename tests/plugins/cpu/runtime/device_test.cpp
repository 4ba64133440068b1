#include "device.hpp"

#include <cstring>

#include <dlfcn.h>
#include <gmock/gmock.h>

#include <heddle/abi/extensions/host_memory.h>
#include <heddle/abi/extensions/indirect_dispatch.h>
#include <heddle/abi/plugin.h>

#include "objects.hpp"
#include "runtime/kernel.hpp"
#include "runtime/machine.hpp"

namespace heddle::cpu {
namespace {

using namespace std::chrono_literals;
using testing::AllOf;
using testing::Contains;
using testing::HasSubstr;

constexpr const char* store_subgroup_size = R"(
  #extension GL_KHR_shader_subgroup_basic : require
  layout(local_size_x = 64) in;
  layout(binding = 0) buffer B { uint y[]; };
  void main() { y[gl_LocalInvocationIndex] = gl_SubgroupSize; })";

class DeviceTest : public testing::Test {
 protected:
  sdk::Bytes compile(const std::string& body, sdk::CompileRequest request = {}) {
    const sdk::Translation translation = device.translate(
        {.language = "glsl", .source_name = "test", .source = "#version 450\n" + body});
    request.module = translation.module;
    return device.compile(request);
  }

  /// Starts one workgroup on `values`.
  heddle_ticket start(const sdk::Bytes& code) {
    kernel = device.load(code);
    return submit({buffer.get(), 0, sizeof values}, 1);
  }

  heddle_ticket submit(const sdk::Slot& slot, std::uint32_t groups) {
    const sdk::Command command = sdk::Dispatch{.kernel = kernel.get(),
                                               .slots = {&slot, 1},
                                               .group_count = {groups, 1, 1},
                                               .grid = {groups, 1, 1}};
    const auto record = [](void* target, const heddle_status* statuses, std::uint64_t,
                           heddle_string) { *static_cast<heddle_status*>(target) = statuses[0]; };
    return queue->submit({&command, 1}, sdk::Completion({&status, record}));
  }

  Device device{{.isa = best_isa()}, 3};
  std::array<std::uint32_t, 64> values{};
  std::unique_ptr<sdk::Buffer> buffer =
      device.host_memory()->import_memory(std::as_writable_bytes(std::span(values)), false);
  std::unique_ptr<sdk::Kernel> kernel;
  heddle_status status = HEDDLE_STATUS_INTERNAL;
  std::unique_ptr<sdk::Queue> queue = device.create_queue();
};

TEST_F(DeviceTest, SubgroupsHave32LanesUnlessAnotherSizeIsRequired) {
  for (const std::optional<std::uint32_t> size : {std::optional<std::uint32_t>(), {4}, {64}}) {
    queue->wait(start(compile(store_subgroup_size, {.subgroup_size = size})), std::nullopt);
    EXPECT_THAT(values, testing::Each(size.value_or(32)));
    EXPECT_EQ(kernel->info().subgroup_size, size.value_or(32));
  }
  for (const std::uint32_t size : {2, 24, 128}) {
    EXPECT_THAT(error_of([&] { compile(store_subgroup_size, {.subgroup_size = size}); }).what(),
                AllOf(HasSubstr(std::to_string(size)), HasSubstr("4 to 64")));
  }
}

TEST_F(DeviceTest, ThePlanNamesTheStrategyAndTheThreads) {
  EXPECT_THAT(device.load(compile(store_subgroup_size))->info().plan,
              AllOf(Contains(sdk::Pair{"strategy", std::string(name(best_isa()))}),
                    Contains(sdk::Pair{"threads", "3"})));
  EXPECT_THAT(
      device.load(compile(store_subgroup_size, {.options = {{"isa", "scalar"}}}))->info().plan,
      Contains(sdk::Pair{"strategy", "scalar"}));
}

TEST_F(DeviceTest, RefusesKernelsPastItsLimitsByName) {
  const auto refusal = [&](const std::string& body) {
    const sdk::Error error = error_of([&] { compile(body); });
    EXPECT_EQ(error.status(), HEDDLE_STATUS_LIMIT_EXCEEDED);
    return std::string(error.what());
  };
  EXPECT_THAT(refusal("layout(local_size_x = 64, local_size_y = 32) in; void main() {}"),
              AllOf(HasSubstr("64 x 32 x 1"), HasSubstr("1024")));
  EXPECT_THAT(
      refusal("layout(local_size_x = 1) in; shared uint s[262145]; void main() { s[0] = 1; }"),
      AllOf(HasSubstr("shared memory"), HasSubstr("1048576")));
  EXPECT_THAT(
      refusal("layout(local_size_x = 1) in; layout(push_constant) uniform P { uint p[20000]; };"
              "shared uint s; void main() { s = p[1]; }"),
      AllOf(HasSubstr("push constants"), HasSubstr("65536")));
}

TEST_F(DeviceTest, RefusesCodeAboveItsCeiling) {
  EXPECT_THAT(
      error_of([] { Device({.isa = Isa::scalar}, 1).load(pack({.isa = Isa::avx2})); }).what(),
      HasSubstr("needs avx2"));
}

TEST_F(DeviceTest, RefusesCodeOfAnotherArchitecture) {
  EXPECT_THAT(
      error_of([] { Device({.isa = Isa::neon}, 1).load(pack({.isa = Isa::sse42})); }).what(),
      HasSubstr("needs sse4.2"));
  EXPECT_THAT(
      error_of([] { Device({.isa = Isa::avx512}, 1).load(pack({.isa = Isa::neon})); }).what(),
      HasSubstr("needs neon"));
}

TEST_F(DeviceTest, AtomicsLoseNoUpdateWhereverABindingStarts) {
  kernel = device.load(compile(R"(
    #extension GL_EXT_shader_explicit_arithmetic_types : require
    #extension GL_EXT_shader_atomic_int64 : require
    layout(local_size_x = 64) in;
    layout(binding = 0) buffer B { uint64_t wide; uint narrow[2]; };
    void main() { atomicAdd(wide, 3ul); atomicAdd(narrow[gl_LocalInvocationIndex % 2], 1); })"));
  // All within one cache line, since Linux may punish an x86 lock that straddles two.
  const std::unique_ptr<sdk::Buffer> line = device.create_buffer(64, HEDDLE_MEMORY_DEVICE);
  for (const std::uint64_t offset : {0, 1, 4, 14}) {
    auto* const bytes = static_cast<std::byte*>(line->host_pointer()) + offset;
    std::array<std::uint32_t, 4> sums{};
    std::memcpy(bytes, sums.data(), sizeof sums);
    queue->wait(submit({line.get(), offset, sizeof sums}, 2000), std::nullopt);
    std::memcpy(sums.data(), bytes, sizeof sums);
    EXPECT_THAT(sums, testing::ElementsAre(3 * 128'000, 0, 64'000, 64'000)) << offset;
  }
}

TEST_F(DeviceTest, StopsEveryKindOfLongKernelAndStaysUsable) {
  // y[0] stays 0. None of these would end within the time that a test has.
  const char* const bodies[] = {
      "while (y[0] == 0) ++y[1 + i];",
      "while (y[0] == 0 && i % 3 == 1) ++y[1 + i];",
      "while (y[0] == 0) { s[i] = y[1]; barrier(); y[1 + i] = s[31 - i]; barrier(); }",
      "while (y[0] == 0 && i < 7) { ++y[1 + i]; barrier(); }",
      "if (i == 5) spin(i);",
      "for (;;) {}",
      "R(a) R(b) R(c) R(d) R(e) ++y[1 + i];",
      "R(a) R(b) R(c) R(d) R(e) { ++y[1 + i]; barrier(); }",
      "R(a) R(b) R(c) R(d) R(e) { ++y[1 + i]; for (uint k = 0; k < y[0]; ++k) y[k + i] = k; }"};
  const std::string preamble = R"(
    #define R(k) for (uint k = 0; k < 1000; ++k)
    layout(local_size_x = 32) in;
    layout(binding = 0) buffer B { uint y[]; };
    shared uint s[32];
    void spin(uint i) { while (y[0] == 0) ++y[1 + i]; }
    void main() { uint i = gl_LocalInvocationIndex; )";
  for (const char* body : bodies) {
    const heddle_ticket ticket = start(compile(preamble + body + "}"));
    EXPECT_FALSE(queue->wait(ticket, 20ms)) << body;
    queue->cancel(ticket);
    queue->wait(ticket, std::nullopt);
    EXPECT_EQ(status, HEDDLE_STATUS_CANCELLED) << body;
  }
  queue->wait(start(compile(store_subgroup_size)), std::nullopt);
  EXPECT_EQ(status, HEDDLE_STATUS_OK);
}

TEST_F(DeviceTest, ALongWorkgroupPollsForAStopEvenIfNoLoopOfItRepeatsOrIsLong) {
  const std::atomic<std::uint32_t> stop = 1;
  const BindingRange binding{reinterpret_cast<std::byte*>(values.data()), sizeof values};
  const EntryArguments arguments{.bindings = &binding, .stop = &stop, .grid = {1, 1, 1}};
  for (const std::string bound : {"y[0]", "500"}) {
    const Kernel loaded(unpack(compile(R"(
      layout(local_size_x = 1024) in;
      layout(binding = 0) buffer B { uint y[]; };
      void main() { y[1] = 1; for (uint k = 0; k < )" +
                                       bound + "; ++k) y[2] += k; }")));
    Scratch scratch;
    loaded.entry()(&arguments, scratch.reserve(loaded.scratch_size()), 0, 1, 0, 0);
    EXPECT_THAT(values, testing::Each(0)) << bound;
  }
}

TEST(DeviceIdentity, ChangesWithEachSettingThatAffectsCode) {
  const sdk::DeviceInfo usual = Device::describe({});
  const sdk::DeviceInfo unchecked = Device::describe({.check_bounds = false});
  EXPECT_NE(usual.identity, unchecked.identity);
  EXPECT_NE(usual.identity, Device::describe({.isa = Isa::avx2}).identity);
  EXPECT_EQ(usual.features & ~unchecked.features, HEDDLE_FEATURE_BOUNDS_SAFETY);
}

TEST(Plugin, OffersOneCpuThatComputesInHostMemory) {
  void* library = dlopen(PLUGIN_FILE, RTLD_NOW | RTLD_LOCAL);
  ASSERT_NE(library, nullptr) << dlerror();
  const heddle_plugin* plugin = reinterpret_cast<heddle_plugin_entry_function*>(
      dlsym(library, HEDDLE_PLUGIN_ENTRY_NAME))(HEDDLE_ABI_LEVEL);
  EXPECT_EQ(std::string_view(plugin->name.data, plugin->name.size), "cpu");

  const heddle_sink error{nullptr, [](void*, const void* text, std::uint64_t size) {
                            ADD_FAILURE() << std::string(static_cast<const char*>(text), size);
                          }};
  const heddle_instance_request request{.struct_size = sizeof request};
  heddle_instance* instance = nullptr;
  ASSERT_EQ(plugin->instance->create(&request, &instance, &error), HEDDLE_STATUS_OK);
  EXPECT_EQ(plugin->device->count(instance), 1);
  heddle_device_info info{.struct_size = sizeof info};
  ASSERT_EQ(plugin->device->describe(instance, 0, &info, &error), HEDDLE_STATUS_OK);
  EXPECT_EQ(info.kind, HEDDLE_DEVICE_CPU);
  EXPECT_EQ(info.max_storage_binding_size, std::uint64_t{16} << 30);
  EXPECT_EQ(info.subgroup_sizes, 4 | 8 | 16 | 32 | 64);
  heddle_device* device = nullptr;
  ASSERT_EQ(plugin->device->open(instance, 0, &device, &error), HEDDLE_STATUS_OK);
  for (const std::string_view extension :
       {HEDDLE_HOST_MEMORY_NAME, HEDDLE_TIMESTAMPS_NAME, HEDDLE_INDIRECT_DISPATCH_NAME}) {
    EXPECT_NE(plugin->get_extension(device, {extension.data(), extension.size()}, 1), nullptr);
  }
  plugin->device->close(device);
  plugin->instance->destroy(instance);
}

}  // namespace
}  // namespace heddle::cpu
