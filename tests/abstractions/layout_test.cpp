// Plugins that are already built rely on these figures, so none of them may change.
#include <cstddef>

#include <gtest/gtest.h>

#include <heddle/abi/extensions/host_memory.h>
#include <heddle/abi/extensions/indirect_dispatch.h>
#include <heddle/abi/extensions/native_kernels.h>
#include <heddle/abi/extensions/primitives.h>
#include <heddle/abi/extensions/timestamps.h>
#include <heddle/abi/plugin.h>

namespace {

TEST(AbiLayout, FrozenStructsKeepTheirSizes) {
  EXPECT_EQ(sizeof(heddle_string), 16U);
  EXPECT_EQ(sizeof(heddle_bytes), 16U);
  EXPECT_EQ(sizeof(heddle_pair), 32U);
  EXPECT_EQ(sizeof(heddle_pairs), 16U);
  EXPECT_EQ(sizeof(heddle_strings), 16U);
  EXPECT_EQ(sizeof(heddle_sink), 16U);
  EXPECT_EQ(sizeof(heddle_command), 8U);
  EXPECT_EQ(sizeof(heddle_slot), 24U);
  EXPECT_EQ(sizeof(heddle_includer), 16U);
  EXPECT_EQ(sizeof(heddle_constant_value), 16U);
  EXPECT_EQ(sizeof(heddle_completion), 16U);
  EXPECT_EQ(sizeof(heddle_interval), 16U);
  EXPECT_EQ(sizeof(heddle_reporter), 24U);
}

TEST(AbiLayout, GrowableStructsGainNothingBeforeTheLastFieldOfLevel1) {
  EXPECT_EQ(offsetof(heddle_buffer_request, reserved), 20U);
  EXPECT_EQ(offsetof(heddle_buffer_calls, destroy), 16U);
  EXPECT_EQ(offsetof(heddle_dispatch, reporter), 88U);
  EXPECT_EQ(offsetof(heddle_report_site, local), 68U);
  EXPECT_EQ(offsetof(heddle_report, flags), 76U);
  EXPECT_EQ(offsetof(heddle_copy, size), 40U);
  EXPECT_EQ(offsetof(heddle_fill, reserved), 36U);
  EXPECT_EQ(offsetof(heddle_translate_request, includer), 104U);
  EXPECT_EQ(offsetof(heddle_compile_request, options), 64U);
  EXPECT_EQ(offsetof(heddle_compiler_calls, compile), 16U);
  EXPECT_EQ(offsetof(heddle_binding, reserved), 28U);
  EXPECT_EQ(offsetof(heddle_view, size), 40U);
  EXPECT_EQ(offsetof(heddle_field, reserved), 76U);
  EXPECT_EQ(offsetof(heddle_constant, default_bits), 32U);
  EXPECT_EQ(offsetof(heddle_description_sink, add_constant), 48U);
  EXPECT_EQ(offsetof(heddle_device_info, subgroup_sizes), 156U);
  EXPECT_EQ(offsetof(heddle_device_calls, close), 32U);
  EXPECT_EQ(offsetof(heddle_import_request, size), 16U);
  EXPECT_EQ(offsetof(heddle_host_memory_calls, import_memory), 8U);
  EXPECT_EQ(offsetof(heddle_indirect_dispatch, used_counts), 32U);
  EXPECT_EQ(offsetof(heddle_indirect_dispatch_calls, reserved), 4U);
  EXPECT_EQ(offsetof(heddle_native_call, stop), 56U);
  EXPECT_EQ(offsetof(heddle_native_kernels_calls, load), 8U);
  EXPECT_EQ(offsetof(heddle_primitive_request, item_size), 20U);
  EXPECT_EQ(offsetof(heddle_primitives_calls, load), 8U);
  EXPECT_EQ(offsetof(heddle_timestamps_calls, submit_timed), 8U);
  EXPECT_EQ(offsetof(heddle_host, log), 16U);
  EXPECT_EQ(offsetof(heddle_instance_request, options), 16U);
  EXPECT_EQ(offsetof(heddle_instance_calls, destroy), 16U);
  EXPECT_EQ(offsetof(heddle_kernel_info, reserved), 44U);
  EXPECT_EQ(offsetof(heddle_kernel_calls, destroy), 16U);
  EXPECT_EQ(offsetof(heddle_plugin, get_extension), 104U);
  EXPECT_EQ(offsetof(heddle_batch, completion), 24U);
  EXPECT_EQ(offsetof(heddle_queue_calls, cancel), 40U);
}

}  // namespace
