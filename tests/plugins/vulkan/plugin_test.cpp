// Drives the built plugin through its C table.
#include <cstdlib>

#include <dlfcn.h>

#include "rig.hpp"

namespace heddle::vulkan {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

std::string text(heddle_string string) { return {string.data, string.size}; }

/// Points one of the loader's variables at a place where there is nothing.
class HiddenFromLoader {
 public:
  explicit HiddenFromLoader(const char* variable) : variable_(variable) {
    if (const char* value = std::getenv(variable)) old_value_ = value;
    setenv(variable, PLUGIN_FILE ".absent", 1);
  }
  ~HiddenFromLoader() {
    old_value_ ? setenv(variable_, old_value_->c_str(), 1) : unsetenv(variable_);
  }

 private:
  const char* variable_;
  std::optional<std::string> old_value_;
};

class Plugin : public testing::Test {
 protected:
  void SetUp() override {
    void* library = dlopen(PLUGIN_FILE, RTLD_NOW | RTLD_LOCAL);
    ASSERT_NE(library, nullptr) << dlerror();
    table = reinterpret_cast<heddle_plugin_entry_function*>(
        dlsym(library, HEDDLE_PLUGIN_ENTRY_NAME))(HEDDLE_ABI_LEVEL);
  }

  void TearDown() override {
    if (instance != nullptr) table->instance->destroy(instance);
    EXPECT_EQ(host.take(HEDDLE_LOG_ERROR), "");
  }

  heddle_status create(std::string_view key, std::string_view value) {
    if (instance != nullptr) table->instance->destroy(std::exchange(instance, nullptr));
    const heddle_pair option{{key.data(), key.size()}, {value.data(), value.size()}};
    const heddle_instance_request request{sizeof request, 0, host.table(), {&option, 1}};
    return table->instance->create(&request, &instance, &errors);
  }

  heddle_device_info software_device() {
    for (std::uint32_t index = 0; index < table->device->count(instance); ++index) {
      heddle_device_info info{sizeof info};
      EXPECT_EQ(table->device->describe(instance, index, &info, &errors), HEDDLE_STATUS_OK);
      if (info.kind == HEDDLE_DEVICE_CPU) return info;
    }
    throw std::runtime_error("these tests need lavapipe");
  }

  RecordingHost host;
  const heddle_plugin* table = nullptr;
  heddle_instance* instance = nullptr;
  std::string error;
  const heddle_sink errors{&error, [](void* context, const void* data, std::uint64_t size) {
                             static_cast<std::string*>(context)->append(
                                 static_cast<const char*>(data), size);
                           }};
};

TEST_F(Plugin, DescribesItsDevices) {
  EXPECT_EQ(text(table->name), "vulkan");
  ASSERT_EQ(create("validation", "true"), HEDDLE_STATUS_OK) << error;
  const heddle_device_info info = software_device();
  EXPECT_THAT(text(info.name), StartsWith("llvmpipe"));
  EXPECT_THAT(text(info.driver), HasSubstr("Mesa"));
  EXPECT_NE(info.features & HEDDLE_FEATURE_BOUNDS_SAFETY, 0U);
  EXPECT_NE(info.features & HEDDLE_FEATURE_PARTIAL_DISPATCH, 0U);
  EXPECT_EQ(info.features & HEDDLE_FEATURE_STOP_RUNNING, 0U);
  EXPECT_EQ(info.subgroup_sizes, info.default_subgroup_size);
}

TEST_F(Plugin, UncheckedBoundsDropTheFeatureAndChangeTheIdentity) {
  ASSERT_EQ(create("bounds", "checked"), HEDDLE_STATUS_OK) << error;
  const std::string checked = text(software_device().identity);
  ASSERT_EQ(create("bounds", "unchecked"), HEDDLE_STATUS_OK) << error;
  EXPECT_NE(text(software_device().identity), checked);
  EXPECT_EQ(software_device().features & HEDDLE_FEATURE_BOUNDS_SAFETY, 0U);
}

TEST_F(Plugin, AWrongOptionValueIsNamed) {
  EXPECT_EQ(create("bounds", "off"), HEDDLE_STATUS_INVALID_ARGUMENT);
  EXPECT_EQ(error, "bounds must be checked or unchecked, not \"off\"");
}

TEST_F(Plugin, NoDriverMeansNoDevicesAndALoggedReason) {
  const HiddenFromLoader drivers("VK_DRIVER_FILES");
  ASSERT_EQ(create("bounds", "checked"), HEDDLE_STATUS_OK) << error;
  EXPECT_EQ(table->device->count(instance), 0U);
  EXPECT_THAT(host.take(HEDDLE_LOG_INFO), HasSubstr("no working driver"));
}

TEST_F(Plugin, NoDriverMeansNoDevicesUnderValidationToo) {
  const HiddenFromLoader drivers("VK_DRIVER_FILES");
  ASSERT_EQ(create("validation", "true"), HEDDLE_STATUS_OK) << error;
  EXPECT_EQ(table->device->count(instance), 0U);
}

TEST_F(Plugin, NoLoaderMeansNoInstanceAndALoggedReason) {
  const sdk::Log log(host.table());
  EXPECT_EQ(Instance::open(log, false, PLUGIN_FILE ".absent"), nullptr);
  EXPECT_THAT(host.take(HEDDLE_LOG_INFO), HasSubstr("the loader did not open"));
  EXPECT_EQ(Instance::open(log, false, PLUGIN_FILE), nullptr);
  EXPECT_THAT(host.take(HEDDLE_LOG_INFO), HasSubstr("is not a Vulkan loader"));
}

TEST_F(Plugin, ValidationWithoutTheLayerIsAnError) {
  const HiddenFromLoader layers("VK_LAYER_PATH");
  EXPECT_EQ(create("validation", "true"), HEDDLE_STATUS_INVALID_ARGUMENT);
  EXPECT_THAT(error, StartsWith("validation: the layer VK_LAYER_KHRONOS_validation"));
}

}  // namespace
}  // namespace heddle::vulkan
