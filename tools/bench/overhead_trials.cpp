// What Heddle costs around a kernel: compiling it, moving its data, and starting a process.
#include <filesystem>
#include <fstream>

#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <heddle/metrics.hpp>

#include "bench/contenders.hpp"
#include "bench/heddle_trial.hpp"
#include "bench/peers/shader.hpp"

namespace heddle::bench {
namespace {

class StartupTrial final : public Trial {
 public:
  StartupTrial(const Device& device, const Workload& workload)
      : device_(device),
        definition_(workload.kernel, compile_shader(workload.kernel).bytes(), language::spirv),
        grid_(groups(workload.groups)),
        arguments_(device_.runtime(), workload) {}

  void run() override {
    // Metadata is part of the cache's key.
    definition_.set_metadata("run", std::to_string(++runs_));
    const Kernel kernel = device_.compile(definition_);
    if (kernel.origin() != KernelOrigin::compiler) throw std::logic_error("a cache had the kernel");
    kernel.launch(grid_, arguments_.all).wait();
  }
  std::vector<std::byte> output() override { return arguments_.output.read(); }

 private:
  Device device_;
  KernelDefinition definition_;
  Grid grid_;
  WorkloadArguments arguments_;
  int runs_ = 0;
};

class TransferTrial final : public Trial {
 public:
  TransferTrial(const Device& device, const Workload& workload)
      : metrics_(device.runtime().metrics()),
        uploads_(workload.kernel == "upload"),
        host_(std::get<Words>(workload.buffers[0].values)),
        buffer_(device.runtime().buffer<std::uint32_t>(host_.size())) {
    // A buffer lives where it was last used.
    device.compile(kernel_definition("increment")).launch(groups(1), {buffer_}).wait();
    if (uploads_) return;
    buffer_.write_async(host_).wait();
    std::ranges::fill(host_, 0);
  }

  void run() override {
    const std::uint64_t before = bytes_moved();
    (uploads_ ? buffer_.write_async(host_) : buffer_.read_async(host_)).wait();
    if (bytes_moved() - before != buffer_.size_bytes()) {
      throw std::logic_error("the buffer did not move");
    }
  }
  std::vector<std::byte> output() override {
    return uploads_ ? buffer_.as<std::byte>().read() : copy_of(std::as_bytes(std::span(host_)));
  }

 private:
  [[nodiscard]] std::uint64_t bytes_moved() const {
    const DeviceMetrics device = metrics_.devices().at(0);
    return uploads_ ? device.bytes_to_device : device.bytes_from_device;
  }

  Metrics metrics_;
  bool uploads_;
  Words host_;
  Buffer<std::uint32_t> buffer_;
};

class CommandTrial final : public Trial {
 public:
  CommandTrial(const Workload& workload, const ContenderSettings& settings)
      : folder_(std::filesystem::temp_directory_path() / "heddle-bench-XXXXXX"),
        size_(workload.buffers[0].bytes().size()) {
    if (mkdtemp(folder_.data()) == nullptr) {
      throw std::system_error(errno, std::generic_category(), folder_);
    }
    words_ = {HEDDLE_COMMAND,
              "run",
              kernel_path(workload.kernel),
              "--device",
              "cpu",
              "--groups",
              "1",
              "--arg",
              fmt::format("counts=zeros:{}", workload.expected.size()),
              "--save",
              fmt::format("counts={}/counts.bin", folder_)};
    if (!settings.isa.empty()) words_.insert(words_.end(), {"--option", "isa=" + settings.isa});
  }
  ~CommandTrial() override {
    std::error_code ignored;
    std::filesystem::remove_all(folder_, ignored);
  }

  void run() override {
    std::vector<char*> arguments;
    for (std::string& word : words_) arguments.push_back(word.data());
    arguments.push_back(nullptr);
    std::string cache = "HEDDLE_CACHE_DIR=" + folder_;
    const std::array<char*, 2> variables{cache.data()};
    pid_t child = 0;
    int status = 0;
    if (posix_spawn(&child, HEDDLE_COMMAND, nullptr, nullptr, arguments.data(), variables.data()) !=
            0 ||
        waitpid(child, &status, 0) != child || status != 0) {
      throw std::runtime_error(HEDDLE_COMMAND " failed");
    }
  }

  std::vector<std::byte> output() override {
    std::vector<std::byte> bytes(size_);
    std::ifstream(folder_ + "/counts.bin", std::ios::binary)
        .read(reinterpret_cast<char*>(bytes.data()), std::ssize(bytes));
    return bytes;
  }

 private:
  std::string folder_;
  std::size_t size_;
  std::vector<std::string> words_;
};

}  // namespace

std::unique_ptr<Trial> startup_trial(const Device& device, const Workload& workload) {
  return std::make_unique<StartupTrial>(device, workload);
}

std::unique_ptr<Trial> transfer_trial(const Device& device, const Workload& workload) {
  return std::make_unique<TransferTrial>(device, workload);
}

Contender whole_command(const ContenderSettings& settings) {
  return {.description = "heddle run, from its start to its exit",
          .prepare = [settings](const Workload& workload) {
            return std::make_unique<CommandTrial>(workload, settings);
          }};
}

}  // namespace heddle::bench
