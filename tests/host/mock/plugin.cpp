// A backend that reflects GLSL for real, and runs a test's C++ in place of the code.
#include <heddle/sdk/shader/front_end.hpp>

#include "queue.hpp"

namespace mock {
namespace {

class Device : public sdk::Device, sdk::HostMemory, Counted {
 public:
  Device(Probe& probe, std::uint32_t index)
      : Counted(probe), probe_(probe), info_(probe.devices[index]) {}

  std::unique_ptr<sdk::Buffer> create_buffer(std::uint64_t size, heddle_memory_kind kind) override {
    probe_.before("create_buffer");
    if (kind == HEDDLE_MEMORY_DEVICE) {
      if (probe_.device_bytes + size > probe_.memory_limit) {
        throw sdk::Error(HEDDLE_STATUS_OUT_OF_MEMORY, "the device is full");
      }
      probe_.device_bytes += size;
      ++probe_.device_allocations;
    }
    auto buffer = std::make_unique<Buffer>(probe_);
    // Not zeros, so that a host that relies on them is caught.
    buffer->owned.assign(size, std::byte{0xCD});
    buffer->bytes = buffer->owned;
    buffer->bindable = kind == HEDDLE_MEMORY_DEVICE;
    if (!buffer->bindable) probe_.staging_bytes += size;
    return buffer;
  }

  std::unique_ptr<sdk::Buffer> import_memory(std::span<std::byte> memory, bool read_only) override {
    probe_.before("import_memory");
    auto buffer = std::make_unique<Buffer>(probe_);
    buffer->bytes = memory;
    buffer->read_only = read_only;
    return buffer;
  }

  sdk::HostMemory* host_memory() noexcept override {
    return (info_.features & HEDDLE_FEATURE_HOST_MEMORY) != 0 ? this : nullptr;
  }

  bool times_commands() const noexcept override { return probe_.timestamps; }
  bool dispatches_indirectly() const noexcept override { return probe_.indirect_dispatch; }

  sdk::Translation translate(const sdk::TranslateRequest& request) override {
    probe_.before("translate");
    {
      const std::lock_guard lock(probe_.mutex);
      probe_.metadata = request.metadata;
    }
    return request.language == "opaque" ? sdk::Translation{} : sdk::shader::translate(request);
  }

  sdk::Bytes compile(const sdk::CompileRequest& request) override {
    probe_.before("compile");
    const std::lock_guard lock(probe_.mutex);
    probe_.compile_options = request.options;
    probe_.constants.assign(request.constants.begin(), request.constants.end());
    probe_.optimisation = request.optimisation;
    probe_.check_bounds = request.check_bounds;
    probe_.checking = request.check;
    const sdk::Dim3 block = request.block.value_or(sdk::Dim3{1, 1, 1});
    const auto bytes = std::as_bytes(std::span(block));
    return {bytes.begin(), bytes.end()};
  }

  std::unique_ptr<sdk::Kernel> load(std::span<const std::byte> code) override {
    probe_.before("load");
    auto kernel = std::make_unique<Kernel>(probe_);
    std::memcpy(kernel->block.data(), code.data(), sizeof kernel->block);
    kernel->body = probe_.body;
    kernel->reports = probe_.reports;
    return kernel;
  }

  std::unique_ptr<sdk::Queue> create_queue() override {
    probe_.before("create_queue");
    return std::make_unique<Queue>(probe_, info_);
  }

 private:
  Probe& probe_;
  sdk::DeviceInfo info_;
};

Probe& find_probe(const sdk::Pairs& options) {
  const auto address = sdk::find(options, "probe");
  if (!address) throw sdk::Error(HEDDLE_STATUS_UNSUPPORTED, "it has no probe");
  return *reinterpret_cast<Probe*>(std::stoull(std::string(*address)));
}

/// That of the instance which this thread made last, and so is about to ask for its devices.
thread_local Probe* newest_probe = nullptr;

/// The SDK's own answers from a list, and cannot fail.
heddle_status describe(heddle_instance* instance, std::uint32_t index, heddle_device_info* info,
                       const heddle_sink* error) {
  try {
    newest_probe->before("describe");
  } catch (const sdk::Error& failure) {
    error->write(error->context, failure.what(), std::strlen(failure.what()));
    return failure.status();
  }
  return sdk::detail::device_calls.describe(instance, index, info, error);
}

class Backend : public sdk::Backend, Counted {
 public:
  Backend(sdk::Log log, const sdk::Pairs& options)
      : Counted(find_probe(options)), probe_(find_probe(options)) {
    probe_.before("create");
    if (sdk::find(options, "threads") == "0") {
      throw sdk::Error(HEDDLE_STATUS_INVALID_ARGUMENT, "threads must be above 0");
    }
    newest_probe = &probe_;
    probe_.options = options;
    ++probe_.instances;
    log(HEDDLE_LOG_INFO, MOCK_NAME " started");
  }

  std::vector<sdk::DeviceInfo> devices() override { return probe_.devices; }

  std::unique_ptr<sdk::Device> open(std::uint32_t index) override {
    probe_.before("open");
    return std::make_unique<Device>(probe_, index);
  }

 private:
  Probe& probe_;
};

}  // namespace
}  // namespace mock

HEDDLE_PLUGIN_EXPORT const heddle_plugin* heddle_plugin_entry(std::uint32_t) {
  using namespace heddle::sdk::detail;
  static constexpr auto options = to_abi_array("probe", "threads", "fast", "label");
  static const heddle_device_calls devices = [] {
    heddle_device_calls calls = device_calls;
    calls.describe = mock::describe;
    return calls;
  }();
  static const heddle_plugin table = [] {
    heddle_plugin made =
        make_table(instance_calls<make_backend<mock::Backend>>, MOCK_NAME, "2.5", options);
    made.device = &devices;
    return made;
  }();
  return &table;
}
