#include "driver/instance.hpp"

#include <algorithm>

#include <dlfcn.h>
#include <fmt/core.h>

namespace heddle::vulkan {
namespace {

constexpr const char* validation_layer = "VK_LAYER_KHRONOS_validation";

/// This machine has no usable Vulkan, which is no error.
struct Absent : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Layers of these versions check synchronisation across submits only when told to, and apart from
/// the environment the only way to tell them is a structure that no installed header declares.
struct LayerSettings {
  static constexpr std::uint32_t first_version = VK_MAKE_API_VERSION(0, 1, 3, 239);
  static constexpr std::uint32_t last_version = VK_MAKE_API_VERSION(0, 1, 3, 250);

  struct TextSetting {
    char name[VK_MAX_EXTENSION_NAME_SIZE];
    std::uint32_t type;
    const char* text;
    std::uint32_t text_size;
  };
  static constexpr std::uint32_t text_type = 8;

  std::uint32_t type = VK_STRUCTURE_TYPE_MAX_ENUM - 1;
  const void* next = nullptr;
  std::uint32_t count = 1;
  const TextSetting* settings = nullptr;
};

VKAPI_ATTR VkBool32 VKAPI_CALL log_message(VkDebugUtilsMessageSeverityFlagBitsEXT /*severity*/,
                                           VkDebugUtilsMessageTypeFlagsEXT /*types*/,
                                           const VkDebugUtilsMessengerCallbackDataEXT* message,
                                           void* log) {
  (*static_cast<const sdk::Log*>(log))(HEDDLE_LOG_ERROR, message->pMessage);
  return VK_FALSE;
}

}  // namespace

void fail(VkResult result, std::string_view action) {
  const auto error = [&](heddle_status status, std::string_view cause) {
    return sdk::Error(status, fmt::format("could not {}: {}", action, cause));
  };
  switch (result) {
    case VK_ERROR_OUT_OF_HOST_MEMORY:
    case VK_ERROR_MEMORY_MAP_FAILED: throw error(HEDDLE_STATUS_OUT_OF_MEMORY, "out of host memory");
    case VK_ERROR_OUT_OF_DEVICE_MEMORY:
    case VK_ERROR_OUT_OF_POOL_MEMORY:
    case VK_ERROR_FRAGMENTED_POOL: throw error(HEDDLE_STATUS_OUT_OF_MEMORY, "out of device memory");
    case VK_ERROR_TOO_MANY_OBJECTS:
      throw error(HEDDLE_STATUS_OUT_OF_MEMORY, "the driver allows no more objects of that kind");
    case VK_ERROR_DEVICE_LOST: throw error(HEDDLE_STATUS_DEVICE_LOST, "the device was lost");
    case VK_ERROR_INITIALIZATION_FAILED:
      throw error(HEDDLE_STATUS_INTERNAL, "the driver failed to initialise");
    default:
      throw error(HEDDLE_STATUS_INTERNAL,
                  fmt::format("the driver gave VkResult {}", static_cast<int>(result)));
  }
}

std::unique_ptr<Instance> Instance::open(sdk::Log log, bool validation, const char* loader) {
  try {
    return std::make_unique<Instance>(log, validation, loader);
  } catch (const Absent& absent) {
    log(HEDDLE_LOG_INFO, fmt::format("no Vulkan devices: {}", absent.what()));
    return nullptr;
  }
}

Instance::Instance(sdk::Log log, bool validation, const char* loader)
    : log_(log), validation_(validation) {
  open_loader(loader);
  const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                      .pEngineName = "Heddle",
                                      .apiVersion = highest_api_version};
  const VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                  .pApplicationInfo = &application};
  if (validation) {
    create_with_validation(info);
  } else {
    create(info);
  }
}

void Instance::CloseLibrary::operator()(void* library) const noexcept { dlclose(library); }

#define HEDDLE_VULKAN_FIND(name) \
  vk_.name = reinterpret_cast<PFN_vk##name>(find_function_(instance, "vk" #name));

void Instance::open_loader(const char* file) {
  // Drivers leave threads and exit handlers behind that call into the loader.
  library_.reset(dlopen(file, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE));
  if (!library_) throw Absent(fmt::format("the loader did not open ({})", dlerror()));
  find_function_ =
      reinterpret_cast<PFN_vkGetInstanceProcAddr>(dlsym(library_.get(), "vkGetInstanceProcAddr"));
  if (find_function_ == nullptr) throw Absent(fmt::format("{} is not a Vulkan loader", file));

  VkInstance instance = VK_NULL_HANDLE;
  HEDDLE_VULKAN_GLOBAL_FUNCTIONS(HEDDLE_VULKAN_FIND)
  std::uint32_t version = VK_API_VERSION_1_0;
  if (vk_.EnumerateInstanceVersion != nullptr) vk_.EnumerateInstanceVersion(&version);
  if (version < VK_API_VERSION_1_2) throw Absent("the loader is older than Vulkan 1.2");
}

void Instance::create(VkInstanceCreateInfo info) {
  VkInstance instance = VK_NULL_HANDLE;
  const VkResult result = vk_.CreateInstance(&info, nullptr, &instance);
  if (result == VK_ERROR_INCOMPATIBLE_DRIVER || result == VK_ERROR_INITIALIZATION_FAILED) {
    throw Absent("the loader found no working driver");
  }
  check(result, "create a Vulkan instance");
  HEDDLE_VULKAN_INSTANCE_FUNCTIONS(HEDDLE_VULKAN_FIND)
  instance_ = {instance, DestroyInstance{vk_.DestroyInstance}};
}

#undef HEDDLE_VULKAN_FIND

void Instance::create_with_validation(VkInstanceCreateInfo info) {
  const auto layers = enumerate<VkLayerProperties>(vk_.EnumerateInstanceLayerProperties);
  const auto layer = std::ranges::find_if(layers, [](const VkLayerProperties& candidate) {
    return std::string_view(candidate.layerName) == validation_layer;
  });
  if (layer == layers.end()) {
    throw sdk::Error(HEDDLE_STATUS_INVALID_ARGUMENT,
                     fmt::format("validation: the layer {} is not installed", validation_layer));
  }

  const VkDebugUtilsMessengerCreateInfoEXT messenger_info{
      .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
      .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT |
                         VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
      // General messages are the loader's remarks on drivers for hardware that is not present.
      .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT |
                     VK_DEBUG_UTILS_MESSAGE_TYPE_PERFORMANCE_BIT_EXT,
      .pfnUserCallback = log_message,
      .pUserData = &log_};
  const auto synchronisation = VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT;
  // That cache is a file which every process would share.
  const auto cache = VK_VALIDATION_FEATURE_DISABLE_SHADER_VALIDATION_CACHE_EXT;
  const VkValidationFeaturesEXT features{.sType = VK_STRUCTURE_TYPE_VALIDATION_FEATURES_EXT,
                                         .pNext = &messenger_info,
                                         .enabledValidationFeatureCount = 1,
                                         .pEnabledValidationFeatures = &synchronisation,
                                         .disabledValidationFeatureCount = 1,
                                         .pDisabledValidationFeatures = &cache};
  constexpr std::string_view across_submits =
      "VALIDATION_CHECK_ENABLE_SYNCHRONIZATION_VALIDATION_QUEUE_SUBMIT";
  const LayerSettings::TextSetting enables{"enables", LayerSettings::text_type,
                                           across_submits.data(), across_submits.size()};
  const LayerSettings settings{.next = &features, .settings = &enables};
  const bool takes_settings = layer->specVersion >= LayerSettings::first_version &&
                              layer->specVersion <= LayerSettings::last_version;
  const char* const extensions[] = {VK_EXT_DEBUG_UTILS_EXTENSION_NAME,
                                    VK_EXT_VALIDATION_FEATURES_EXTENSION_NAME};

  info.pNext = takes_settings ? static_cast<const void*>(&settings) : &features;
  info.enabledLayerCount = 1;
  info.ppEnabledLayerNames = &validation_layer;
  info.enabledExtensionCount = std::size(extensions);
  info.ppEnabledExtensionNames = extensions;
  create(info);

  VkDebugUtilsMessengerEXT messenger = VK_NULL_HANDLE;
  check(vk_.CreateDebugUtilsMessengerEXT(handle(), &messenger_info, nullptr, &messenger),
        "listen to the validation layer");
  messenger_ = {handle(), messenger, vk_.DestroyDebugUtilsMessengerEXT};
}

}  // namespace heddle::vulkan
