// Calls the echo plugin through its C table, as a host does.
#include <gmock/gmock.h>

#include <heddle/abi/extensions/host_memory.h>
#include <heddle/abi/extensions/indirect_dispatch.h>
#include <heddle/abi/extensions/timestamps.h>
#include <heddle/abi/plugin.h>

extern "C" heddle_plugin_entry_function heddle_plugin_entry;

namespace {

using testing::Each;
using testing::ElementsAre;
using testing::FieldsAre;

heddle_string to_abi(std::string_view text) { return {text.data(), text.size()}; }
std::string from_abi(heddle_string text) { return {text.data, text.size}; }

struct Text {
  std::string text;
  heddle_sink sink{this, [](void* self, const void* data, std::uint64_t size) {
                     static_cast<Text*>(self)->text.append(static_cast<const char*>(data), size);
                   }};

  std::string take() { return std::exchange(text, {}); }
};

/// A struct as a later level of the ABI might have it.
template <class Struct>
struct Longer {
  Struct known;
  std::array<std::uint8_t, 16> more{};
};

void note(void* context, const std::string& word) {
  static_cast<Text*>(context)->text += word + ' ';
}

class Wrappers : public testing::Test {
 protected:
  void SetUp() override { open(0); }

  void open(std::uint32_t index) {
    const heddle_instance_request request{.struct_size = sizeof request};
    ASSERT_EQ(plugin.instance->create(&request, &instance, &error.sink), HEDDLE_STATUS_OK);
    ASSERT_EQ(plugin.device->open(instance, index, &device, &error.sink), HEDDLE_STATUS_OK);
    ASSERT_EQ(plugin.queue->create(device, &queue, &error.sink), HEDDLE_STATUS_OK);
  }

  void TearDown() override {
    plugin.queue->destroy(queue);
    plugin.device->close(device);
    plugin.instance->destroy(instance);
  }

  heddle_status translate(std::string_view source, heddle_includer includer = {}) {
    const heddle_translate_request request{.struct_size = sizeof request,
                                           .language = to_abi("text"),
                                           .source_name = to_abi("root"),
                                           .source = {source.data(), source.size()},
                                           .includer = includer};
    return plugin.compiler->translate(device, &request, &output.sink, &description, &error.sink);
  }

  heddle_status compile(const heddle_compile_request& request) {
    return plugin.compiler->compile(device, &request, &output.sink, &error.sink);
  }

  heddle_status submit(const std::vector<const heddle_command*>& commands,
                       heddle_interval* intervals = nullptr) {
    const auto complete = [](void* context, const heddle_status* given, std::uint64_t count,
                             heddle_string reason) {
      static_cast<Wrappers*>(context)->statuses.assign(given, given + count);
      static_cast<Wrappers*>(context)->output.text = from_abi(reason);
    };
    const heddle_batch batch{sizeof batch, 0, commands.data(), commands.size(), {this, complete}};
    if (intervals == nullptr) return plugin.queue->submit(queue, &batch, &ticket, &error.sink);
    return static_cast<const heddle_timestamps_calls*>(extension(HEDDLE_TIMESTAMPS_NAME))
        ->submit_timed(queue, &batch, intervals, &ticket, &error.sink);
  }

  const void* extension(std::string_view name, std::uint32_t revision = 1) {
    return plugin.get_extension(device, to_abi(name), revision);
  }

  heddle_status wait(std::uint64_t timeout) {
    return plugin.queue->wait(queue, ticket, timeout, &error.sink);
  }

  const heddle_plugin& plugin = *heddle_plugin_entry(HEDDLE_ABI_LEVEL);
  heddle_instance* instance = nullptr;
  heddle_device* device = nullptr;
  heddle_queue* queue = nullptr;
  heddle_ticket ticket = 0;
  std::vector<heddle_status> statuses;
  Text error;
  Text output;
  Text described;
  heddle_description_sink description{
      .struct_size = sizeof description,
      .context = &described,
      .begin = [](void* to) { note(to, "begin"); },
      .add_binding = [](void* to,
                        const heddle_binding* it) { note(to, std::to_string(it->number)); },
      .add_view = [](void* to, const heddle_view* it) { note(to, from_abi(it->block_name)); },
      .add_field =
          [](void* to, const heddle_field* it) {
            note(to, from_abi(it->name) + std::to_string(it->depth));
          },
      .add_constant = [](void* to, const heddle_constant* it) { note(to, from_abi(it->name)); }};
};

TEST_F(Wrappers, TheEntryGivesTheHighestLevelThatBothSidesKnow) {
  EXPECT_EQ(heddle_plugin_entry(0), nullptr);
  EXPECT_EQ(heddle_plugin_entry(HEDDLE_ABI_LEVEL + 5), &plugin);
  EXPECT_EQ(plugin.abi_level, std::uint32_t{HEDDLE_ABI_LEVEL});
  EXPECT_EQ(from_abi(plugin.name), "echo");
  ASSERT_EQ(plugin.option_names.count, 1U);
  EXPECT_EQ(from_abi(plugin.option_names.data[0]), "throw");
}

TEST_F(Wrappers, EveryExceptionBecomesAStatusAndAReason) {
  const std::tuple<const char*, heddle_status, const char*> cases[] = {
      {"error", HEDDLE_STATUS_LIMIT_EXCEEDED, "too large"},
      {"error without status", HEDDLE_STATUS_INTERNAL, "no status"},
      {"bad_alloc", HEDDLE_STATUS_OUT_OF_MEMORY, "out of host memory"},
      {"logic_error", HEDDLE_STATUS_INTERNAL, "a bug"},
      {"int", HEDDLE_STATUS_INTERNAL, "the plugin threw an exception of unknown type"}};
  for (const auto& [thrown, status, reason] : cases) {
    EXPECT_EQ(translate(thrown), status) << thrown;
    EXPECT_EQ(error.take(), reason);
    EXPECT_EQ(output.text + described.text, "");
  }
}

TEST_F(Wrappers, AConstructorThatThrowsCreatesNothing) {
  const heddle_pair option{to_abi("throw"), to_abi("error")};
  const heddle_instance_request request{.struct_size = sizeof request, .options = {&option, 1}};
  heddle_instance* second = nullptr;
  EXPECT_EQ(plugin.instance->create(&request, &second, &error.sink), HEDDLE_STATUS_LIMIT_EXCEEDED);
  EXPECT_EQ(second, nullptr);
}

TEST_F(Wrappers, ANullObjectIsAnInternalError) {
  heddle_kernel* kernel = nullptr;
  heddle_kernel_info info{.struct_size = sizeof info};
  EXPECT_EQ(plugin.kernel->load(device, {}, &kernel, &info, &error.sink), HEDDLE_STATUS_INTERNAL);
  EXPECT_EQ(kernel, nullptr);
}

TEST_F(Wrappers, ADeviceIndexPastTheEndIsRefused) {
  heddle_device* second = nullptr;
  EXPECT_EQ(plugin.device->open(instance, 2, &second, &error.sink), HEDDLE_STATUS_INVALID_ARGUMENT);
  EXPECT_EQ(error.take(), "there is no device 2; the backend has 2");
}

TEST_F(Wrappers, AShorterRequestHasZeroInTheFieldsThatItLacks) {
  const heddle_pair option{};
  const heddle_compile_request request{
      .struct_size = offsetof(heddle_compile_request, subgroup_size),
      .block = {4, 2, 1},
      .subgroup_size = 16,
      .optimisation = HEDDLE_OPTIMISE_SIZE,
      .options = {&option, 1}};
  ASSERT_EQ(compile(request), HEDDLE_STATUS_OK);
  EXPECT_EQ(output.take(), "block [4, 2, 1] subgroup 0 level 3 checked true options 0");
}

TEST_F(Wrappers, ALongerRequestIsReadAsFarAsItIsKnown) {
  const heddle_pair option{};
  Longer<heddle_compile_request> request{{.struct_size = sizeof request,
                                          .flags = HEDDLE_COMPILE_UNCHECKED_BOUNDS,
                                          .subgroup_size = 16,
                                          .optimisation = HEDDLE_OPTIMISE_SIZE,
                                          .options = {&option, 1}}};
  request.more.fill(0xFF);
  ASSERT_EQ(compile(request.known), HEDDLE_STATUS_OK);
  EXPECT_EQ(output.take(), "block [0, 0, 0] subgroup 16 level 5 checked false options 1");
}

TEST_F(Wrappers, AShorterResultIsNotOverrun) {
  heddle_device_info info{.struct_size = offsetof(heddle_device_info, features), .features = 99};
  ASSERT_EQ(plugin.device->describe(instance, 0, &info, &error.sink), HEDDLE_STATUS_OK);
  EXPECT_EQ(from_abi(info.name), "Echo");
  EXPECT_EQ(from_abi(info.languages.data[0]), "text");
  EXPECT_EQ(info.features, 99U);
  EXPECT_EQ(info.struct_size, offsetof(heddle_device_info, features));
}

TEST_F(Wrappers, ALongerResultKeepsZeroInItsNewFields) {
  Longer<heddle_device_info> info{{.struct_size = sizeof info}};
  ASSERT_EQ(plugin.device->describe(instance, 0, &info.known, &error.sink), HEDDLE_STATUS_OK);
  EXPECT_EQ(info.known.subgroup_sizes, 12U);
  EXPECT_THAT(info.more, Each(0));
}

TEST_F(Wrappers, WhatThePluginDoesNotKnowIsRefused) {
  constexpr std::uint32_t size = sizeof(heddle_compile_request);
  EXPECT_EQ(compile({.struct_size = size, .flags = 9}), HEDDLE_STATUS_UNSUPPORTED);
  EXPECT_EQ(error.take(), "the plugin does not know the flag with value 8");
  EXPECT_EQ(compile({.struct_size = size, .optimisation = 40}), HEDDLE_STATUS_UNSUPPORTED);
  const heddle_command command{sizeof command, 77};
  EXPECT_EQ(submit({&command}), HEDDLE_STATUS_UNSUPPORTED);
  EXPECT_EQ(extension("unknown"), nullptr);
}

TEST_F(Wrappers, ADeviceThatDoesNotOptInHasNoExtension) {
  EXPECT_EQ(extension(HEDDLE_HOST_MEMORY_NAME), nullptr);
  EXPECT_EQ(extension(HEDDLE_TIMESTAMPS_NAME), nullptr);
  EXPECT_EQ(extension(HEDDLE_INDIRECT_DISPATCH_NAME), nullptr);
  const heddle_indirect_dispatch indirect{{sizeof indirect, HEDDLE_COMMAND_INDIRECT_DISPATCH}};
  EXPECT_EQ(submit({&indirect.command}), HEDDLE_STATUS_UNSUPPORTED);
}

TEST_F(Wrappers, ABlockWithAnEmptyAxisIsRefused) {
  EXPECT_EQ(compile({.struct_size = sizeof(heddle_compile_request), .block = {4, 0, 1}}),
            HEDDLE_STATUS_INVALID_ARGUMENT);
}

TEST_F(Wrappers, OnlyHostVisibleBuffersGiveAPointer) {
  for (const heddle_memory_kind kind : {HEDDLE_MEMORY_DEVICE, HEDDLE_MEMORY_UPLOAD}) {
    const heddle_buffer_request request{.struct_size = sizeof request, .size = 4, .kind = kind};
    heddle_buffer* buffer = nullptr;
    void* pointer = this;
    ASSERT_EQ(plugin.buffer->create(device, &request, &buffer, &pointer, &error.sink),
              HEDDLE_STATUS_OK);
    EXPECT_EQ(pointer, kind == HEDDLE_MEMORY_DEVICE ? nullptr : buffer);
    plugin.buffer->destroy(buffer);
  }
}

TEST_F(Wrappers, ADescriptionStreamsWithEachFieldBeforeItsChildren) {
  ASSERT_EQ(translate("source"), HEDDLE_STATUS_OK);
  EXPECT_EQ(output.take(), "text main");
  EXPECT_EQ(described.take(), "begin 3 Block array0 element1 last0 constant ");
}

TEST_F(Wrappers, AShorterDescriptionSinkGetsOnlyTheCallsThatItHas) {
  description.struct_size = offsetof(heddle_description_sink, add_field);
  ASSERT_EQ(translate("source"), HEDDLE_STATUS_OK);
  EXPECT_EQ(described.take(), "begin 3 Block ");
}

TEST_F(Wrappers, IncludesAndTheirFailuresComeFromTheHost) {
  const auto read = [](void* context, heddle_string name, heddle_string from, heddle_include_kind,
                       const heddle_sink* path, const heddle_sink* content,
                       const heddle_sink* reason) -> heddle_status {
    if (context == nullptr) {
      reason->write(reason->context, "gone", 4);
      return HEDDLE_STATUS_COMPILE_FAILED;
    }
    path->write(path->context, name.data, name.size);
    content->write(content->context, from.data, from.size);
    return HEDDLE_STATUS_OK;
  };
  ASSERT_EQ(translate("include", {this, read}), HEDDLE_STATUS_OK);
  EXPECT_EQ(output.take(), "a.h holds root");
  EXPECT_EQ(described.take(), "");
  EXPECT_EQ(translate("include", {nullptr, read}), HEDDLE_STATUS_COMPILE_FAILED);
  EXPECT_EQ(error.take(), "gone");
}

TEST_F(Wrappers, ABatchReachesTheQueueInOrderWithEachDispatchsOwnSlots) {
  heddle_kernel* kernel = nullptr;
  heddle_kernel_info info{.struct_size = sizeof info};
  ASSERT_EQ(plugin.kernel->load(device, {"x", 1}, &kernel, &info, &error.sink), HEDDLE_STATUS_OK);
  EXPECT_THAT(info.workgroup_size, ElementsAre(4, 2, 1));
  EXPECT_EQ(from_abi(info.plan.data[0].key), "lanes");

  const heddle_slot slots[] = {{nullptr, 0, 4}, {nullptr, 16, 8}, {nullptr, 32, 12}};
  const heddle_dispatch first{{sizeof first, HEDDLE_COMMAND_DISPATCH},
                              kernel,
                              slots,
                              1,
                              {},
                              {1, 0, 0},
                              {2, 1, 1},
                              {3, 1, 1}};
  heddle_dispatch second = first;
  second.slots = slots + 1;
  second.slot_count = 2;
  const Longer<heddle_copy> copy{{{sizeof copy, HEDDLE_COMMAND_COPY}, nullptr, 1, nullptr, 2, 3}};
  const heddle_fill fill{{offsetof(heddle_fill, pattern), HEDDLE_COMMAND_FILL}, nullptr, 4, 8, 9};
  ASSERT_EQ(submit({&first.command, &copy.known.command, &second.command, &fill.command}),
            HEDDLE_STATUS_OK);
  EXPECT_EQ(wait(HEDDLE_WAIT_FOREVER), HEDDLE_STATUS_OK);
  EXPECT_EQ(output.take(),
            "dispatch [1, 0, 0] [2, 1, 1] [3, 1, 1] 0+4;copy 1 2 3;"
            "dispatch [1, 0, 0] [2, 1, 1] [3, 1, 1] 16+8 32+12;fill 4 8 0;");
  EXPECT_THAT(statuses, ElementsAre(0, 0, 0, 0));
  plugin.kernel->destroy(kernel);
}

TEST_F(Wrappers, ATimeoutAndACancellationHaveTheirOwnStatuses) {
  const heddle_fill fill{{sizeof fill, HEDDLE_COMMAND_FILL}};
  ASSERT_EQ(submit({&fill.command}), HEDDLE_STATUS_OK);
  EXPECT_EQ(wait(HEDDLE_WAIT_FOREVER - 1), HEDDLE_STATUS_TIMEOUT);
  plugin.queue->cancel(queue, ticket);
  EXPECT_EQ(wait(HEDDLE_WAIT_FOREVER), HEDDLE_STATUS_OK);
  EXPECT_THAT(statuses, ElementsAre(HEDDLE_STATUS_CANCELLED));
}

TEST_F(Wrappers, AnEmptyBatchIsRefused) { EXPECT_EQ(submit({}), HEDDLE_STATUS_INVALID_ARGUMENT); }

class Extensions : public Wrappers {
 protected:
  void SetUp() override {
    open(1);
    heddle_kernel_info info{.struct_size = sizeof info};
    plugin.kernel->load(device, {"x", 1}, &dispatch.kernel, &info, &error.sink);
    const heddle_buffer_request request{.struct_size = sizeof request, .size = 64};
    void* pointer = nullptr;
    plugin.buffer->create(device, &request, &counts, &pointer, &error.sink);
  }

  void TearDown() override {
    plugin.buffer->destroy(counts);
    plugin.kernel->destroy(dispatch.kernel);
    Wrappers::TearDown();
  }

  static constexpr heddle_command header{sizeof(heddle_indirect_dispatch),
                                         HEDDLE_COMMAND_INDIRECT_DISPATCH};
  const heddle_slot slot{nullptr, 16, 8};
  heddle_dispatch dispatch{.command = {sizeof dispatch, HEDDLE_COMMAND_DISPATCH},
                           .slots = &slot,
                           .slot_count = 1,
                           .grid = {9, 9, 9}};
  heddle_buffer* counts = nullptr;
};

TEST_F(Extensions, AreOfferedUpToTheirRevisions) {
  for (const char* name : {HEDDLE_TIMESTAMPS_NAME, HEDDLE_INDIRECT_DISPATCH_NAME}) {
    EXPECT_NE(extension(name, 1), nullptr) << name;
    EXPECT_EQ(extension(name, 2), nullptr) << name;
  }
}

TEST_F(Extensions, AnIntervalThatThePluginLeavesAloneIsZero) {
  const heddle_fill fill{{sizeof fill, HEDDLE_COMMAND_FILL}};
  heddle_interval intervals[] = {{1, 1}, {1, 1}, {1, 1}};
  ASSERT_EQ(submit({&fill.command, &fill.command}, intervals), HEDDLE_STATUS_OK);
  EXPECT_THAT(intervals, ElementsAre(FieldsAre(5, 8), FieldsAre(0, 0), FieldsAre(1, 1)));
}

TEST_F(Extensions, AnIndirectDispatchArrivesWithItsSlotsAndNoGrid) {
  std::uint32_t used[] = {1, 2, 3};
  const heddle_indirect_dispatch first{header, &dispatch, counts, 12, used};
  const heddle_indirect_dispatch second{header, &dispatch, counts, 4, nullptr};
  ASSERT_EQ(submit({&first.command, &second.command}), HEDDLE_STATUS_OK);
  EXPECT_EQ(wait(HEDDLE_WAIT_FOREVER), HEDDLE_STATUS_OK);
  EXPECT_EQ(output.take(),
            "dispatch [0, 0, 0] [0, 0, 0] [0, 0, 0] 16+8 counts at 12 used [0, 0, 0];"
            "dispatch [0, 0, 0] [0, 0, 0] [0, 0, 0] 16+8 counts at 4 used [];");
  EXPECT_THAT(used, Each(7));
}

TEST_F(Extensions, AnIndirectDispatchNeedsAKernelAndAlignedCounts) {
  const heddle_indirect_dispatch wrong[] = {
      {header, nullptr, counts}, {header, &dispatch, nullptr}, {header, &dispatch, counts, 2}};
  for (const heddle_indirect_dispatch& indirect : wrong) {
    EXPECT_EQ(submit({&indirect.command}), HEDDLE_STATUS_INVALID_ARGUMENT);
  }
}

}  // namespace
