#include "host/fixture.hpp"

#include <cstdlib>
#include <fstream>

namespace heddle::test {
namespace {

sdk::DeviceInfo mock_device(std::string name, heddle_device_kind kind, std::uint64_t features) {
  return {.kind = kind,
          .name = std::move(name),
          .languages = {"glsl", "opaque"},
          .features = features | HEDDLE_FEATURE_PARTIAL_DISPATCH,
          .memory_size = 1 << 30,
          .max_buffer_size = 1 << 28,
          .max_storage_binding_size = 1 << 27,
          .max_uniform_binding_size = 1 << 14,
          .binding_alignment = kind == HEDDLE_DEVICE_CPU ? 4U : 64U,
          .max_push_constant_size = 128,
          .max_shared_memory_size = 1024,
          .max_workgroup_invocations = 1024,
          .max_workgroup_size = {1024, 1024, 64},
          .max_group_count = {65535, 65535, 65535},
          .default_subgroup_size = 8,
          .subgroup_sizes = 8 | 32};
}

}  // namespace

const std::string mix_source = R"(#version 450
layout(binding = 0) readonly buffer Source { uint source[]; };
layout(binding = 1) buffer Target { uint target[]; };
layout(push_constant) uniform Push { uint k; };
void main() {
  for (int i = 0; i < min(source.length(), target.length()); ++i) {
    target[i] = 3 * target[i] + source[i] + k;
  }
})";

void mix(std::span<const std::uint32_t> source, std::span<std::uint32_t> target, std::uint32_t k) {
  for (std::size_t i = 0; i < std::min(source.size(), target.size()); ++i) {
    target[i] = 3 * target[i] + source[i] + k;
  }
}

const std::string set_source = R"(#version 450
layout(binding = 0) writeonly buffer Target { uint target[]; };
layout(push_constant) uniform Push { uint k; };
void main() { for (int i = 0; i < target.length(); ++i) target[i] = k; })";

void expect_error(ErrorCode code, const std::vector<std::string>& parts,
                  const std::function<void()>& action) {
  try {
    action();
    ADD_FAILURE() << "no error; expected " << to_string(code) << testing::PrintToString(parts);
  } catch (const Error& error) {
    EXPECT_EQ(to_string(error.code()), to_string(code)) << error.what();
    for (const std::string& part : parts) EXPECT_THAT(error.what(), HasSubstr(part));
  }
}

void Gate::pass(const mock::Run& run) {
  ++arrivals;
  await([&] { return open || run.cancelled; });
  if (run.cancelled) throw sdk::Error(HEDDLE_STATUS_CANCELLED, "stopped");
}

Folder::Folder() {
  std::string pattern = std::filesystem::temp_directory_path() / "heddle café XXXXXX";
  path_ = std::filesystem::canonical(mkdtemp(pattern.data()));
}

std::string Folder::write(const std::string& name, const std::string& content) const {
  std::filesystem::create_directories((path_ / name).parent_path());
  std::ofstream(path_ / name, std::ios::binary) << content;
  return path_ / name;
}

std::string address_of(const mock::Probe& probe) {
  return std::to_string(reinterpret_cast<std::uintptr_t>(&probe));
}

HostTest::HostTest() {
  probe.devices = {
      mock_device("Mock Processor", HEDDLE_DEVICE_CPU,
                  HEDDLE_FEATURE_HOST_MEMORY | HEDDLE_FEATURE_STOP_RUNNING |
                      HEDDLE_FEATURE_BOUNDS_SAFETY | HEDDLE_FEATURE_FLOAT64),
      mock_device("Small Graphics", HEDDLE_DEVICE_INTEGRATED_GPU, HEDDLE_FEATURE_INT64),
      mock_device("Big Graphics", HEDDLE_DEVICE_DISCRETE_GPU, 0)};
  options.set_isolated()
      .add_plugin_path(PLUGIN_FOLDER "/mock/mock.so")
      .set_backend_option("mock", "probe", address_of(probe));
}

void HostTest::TearDown() {
  gate.open = true;
  drop_runtime();
  // Work may still be in flight. An object that is never destroyed makes the test time out.
  await([&] { return probe.objects == 0; });
  EXPECT_EQ(probe.violations, 0);
}

const Runtime& HostTest::runtime() {
  if (!runtime_) runtime_.emplace(options);
  return *runtime_;
}

Kernel HostTest::compile(const char* device, const std::string& source, mock::Body body,
                         const KernelConfiguration& configuration) {
  KernelConfiguration own = configuration;
  // The cache cannot see that two kernels differ in their bodies.
  if (body) own.define("BODY", std::to_string(++bodies_));
  probe.body = std::move(body);
  return runtime().device(device).compile({"sample", source}, own);
}

DeviceMetrics HostTest::metrics_of(const char* device) {
  for (const DeviceMetrics& each : runtime().metrics().devices()) {
    if (each.id == device) return each;
  }
  return {};
}

Kernel HostTest::mixer(const char* device) {
  return compile(device, mix_source,
                 [](const mock::Run& run) { mix(run.buffer(0), run.buffer(1), run.scalar()); });
}

Kernel HostTest::setter(const char* device, const mock::Body& first) {
  return compile(device, set_source, [first](const mock::Run& run) {
    if (first) first(run);
    std::ranges::fill(run.buffer(0), run.scalar());
  });
}

Kernel HostTest::gated_setter(const char* device) {
  return setter(device, [this](const mock::Run& run) { gate.pass(run); });
}

Kernel HostTest::failing_setter(const char* device, heddle_status status) {
  return setter(device, [this, status](const mock::Run& run) {
    gate.pass(run);
    throw sdk::Error(status, "planted fault");
  });
}

}  // namespace heddle::test
