#pragma once

#include <filesystem>
#include <thread>

#include <gmock/gmock.h>

#include <heddle/heddle.hpp>

#include "host/mock/probe.hpp"

namespace heddle::test {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using Words = std::vector<std::uint32_t>;

/// `target[i] = 3 * target[i] + source[i] + k` over the shorter of the two.
extern const std::string mix_source;
void mix(std::span<const std::uint32_t> source, std::span<std::uint32_t> target, std::uint32_t k);

/// `target[i] = k`, which does not read `target`.
extern const std::string set_source;

/// Checks that `action` throws this code, with each of `parts` in the message.
void expect_error(ErrorCode code, const std::vector<std::string>& parts,
                  const std::function<void()>& action);

/// Spins until another thread has made `condition` true.
inline void await(const std::function<bool()>& condition) {
  while (!condition()) std::this_thread::yield();
}

/// Holds kernels up until it is opened or their batch is cancelled.
struct Gate {
  std::atomic<int> arrivals = 0;
  std::atomic<bool> open = false;

  void pass(const mock::Run& run);
};

/// A folder that lasts as long as the object, with a space and an accent in its name.
class Folder {
 public:
  Folder();
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;
  ~Folder() { std::filesystem::remove_all(path_); }

  [[nodiscard]] std::string operator/(const std::string& name) const { return path_ / name; }

  /// Gives the file's path.
  std::string write(const std::string& name, const std::string& content) const;

 private:
  std::filesystem::path path_;
};

/// The devices of the mock backend. `cpu` works on host memory and can stop a kernel. The two GPUs
/// have memory of their own, want 64 bytes' alignment, and take batches.
inline constexpr const char* cpu = "mock:0";
inline constexpr const char* gpu = "mock:1";
inline constexpr const char* second_gpu = "mock:2";

/// Ends each test by checking that the host kept the ABI's rules and destroyed all that it made.
class HostTest : public testing::Test {
 protected:
  HostTest();
  void TearDown() override;

  /// Made from `options` on first use.
  const Runtime& runtime();
  void drop_runtime() { runtime_.reset(); }

  Kernel compile(const char* device, const std::string& source, mock::Body body = {},
                 const KernelConfiguration& configuration = {});
  Buffer<std::uint32_t> zeros(std::size_t count = 1) {
    return runtime().buffer<std::uint32_t>(count);
  }
  DeviceMetrics metrics_of(const char* device);

  Kernel mixer(const char* device);
  /// Runs `first`, and then does what `set_source` does.
  Kernel setter(const char* device, const mock::Body& first = {});
  Kernel gated_setter(const char* device);
  Kernel failing_setter(const char* device, heddle_status status = HEDDLE_STATUS_KERNEL_FAILED);

  mock::Probe probe;
  Gate gate;
  RuntimeOptions options;

 private:
  std::optional<Runtime> runtime_;
  int bodies_ = 0;
};

[[nodiscard]] std::string address_of(const mock::Probe& probe);

}  // namespace heddle::test
