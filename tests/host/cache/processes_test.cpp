#include <csignal>
#include <random>

#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "host/cache/cache_fixture.hpp"

namespace heddle::test {
namespace {

class SharedCache : public CacheTest {
 protected:
  /// In memory that the children share.
  struct Progress {
    std::atomic<int> hits = 0;
    std::atomic<int> misses = 0;
  };

  static constexpr std::uint32_t variants = 24;
  static constexpr std::uint64_t cap = 48 << 10;

  /// The parameter's name shows which module was loaded, and the workgroup which code.
  bool gives_the_right_kernel(std::uint32_t variant, Progress& progress) {
    const std::string name = "v" + std::to_string(variant / 2);
    const Kernel kernel =
        build_afresh({"k", "#version 450\nbuffer B { float NAME; };\nvoid main() { NAME = 1; }"},
                     KernelConfiguration().define("NAME", name).set_block({variant + 1}));
    ++(kernel.origin() == KernelOrigin::disk_cache ? progress.hits : progress.misses);
    return kernel.parameters().find(name) && kernel.workgroup_size().x == variant + 1;
  }

  /// The child ends by itself only if something is wrong.
  pid_t start_child(std::uint32_t seed, Progress& progress) {
    const pid_t child = fork();
    if (child != 0) return child;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    std::minstd_rand random(seed);
    try {
      while (gives_the_right_kernel(random() % variants, progress) && warnings.empty()) {
        if (random() % 200 == 0) runtime().cache().clear();
      }
    } catch (...) {
      _exit(2);
    }
    _exit(1);
  }

  static void kill_child(pid_t child) {
    ASSERT_GT(child, 0);
    kill(child, SIGKILL);
    int status = 0;
    waitpid(child, &status, 0);
    EXPECT_TRUE(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL) << "status " << status;
  }
};

TEST_F(SharedCache, EightProcessesThatAreKilledAtRandomNeverLoadAWrongKernel) {
  options.set_cache_max_size(cap);
  void* shared =
      mmap(nullptr, sizeof(Progress), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  ASSERT_NE(shared, MAP_FAILED);
  Progress& progress = *new (shared) Progress;
  // The children inherit a GLSL compiler that has started up.
  ASSERT_TRUE(gives_the_right_kernel(0, progress));
  drop_runtime();

  std::mt19937 random(1);
  std::array<pid_t, 8> children{};
  for (pid_t& child : children) child = start_child(random(), progress);
  for (int kills = 0;
       !HasFailure() && (kills < 100 || progress.hits < 200 || progress.misses < 200); ++kills) {
    std::this_thread::sleep_for(std::chrono::microseconds(random() % 20'000));
    pid_t& victim = children[random() % children.size()];
    kill_child(victim);
    victim = start_child(random(), progress);
  }
  for (const pid_t child : children) kill_child(child);

  for (const CacheEntry& entry : runtime().cache().entries()) {
    EXPECT_TRUE(entry.valid()) << entry.path();
  }
  for (std::uint32_t variant = 0; variant < variants; ++variant) {
    EXPECT_TRUE(gives_the_right_kernel(variant, progress)) << variant;
  }
  std::uint64_t size = 0;
  for (const CacheEntry& entry : runtime().cache().entries()) size += entry.size_bytes();
  EXPECT_LE(size, cap);
  munmap(shared, sizeof(Progress));
}

}  // namespace
}  // namespace heddle::test
