#include "host/cache/cache_fixture.hpp"

namespace heddle::test {
namespace {

class MemoryCache : public CacheTest {
 protected:
  MemoryCache() { options.set_disk_cache(false); }

  static constexpr int thread_count = 16;

  /// The first translation waits until every thread has set out.
  void on_all_threads(const std::function<void(int thread)>& action) {
    static_cast<void>(runtime());
    std::atomic<int> started = 0;
    const auto inner = on_call;
    on_call = [&](std::string_view call) {
      await([&] { return started == thread_count; });
      inner(call);
    };
    std::vector<std::jthread> threads;
    for (int i = 0; i < thread_count; ++i) {
      threads.emplace_back([&, i] {
        ++started;
        action(i);
      });
    }
    threads.clear();
    on_call = inner;
  }
};

TEST_F(MemoryCache, ASecondCompileGivesTheSameKernelWithNoCallToThePlugin) {
  const Kernel first = build(sample), second = build({"sample", set_source});
  EXPECT_EQ(first.origin(), KernelOrigin::compiler);
  EXPECT_EQ(second.origin(), KernelOrigin::memory_cache);
  EXPECT_EQ(second.id(), first.id());
  EXPECT_EQ(translations + compilations + loads, 3);
  EXPECT_FALSE(fs::exists(folder / "cache"));
}

TEST_F(MemoryCache, ReflectingAndCompilingVariantsTranslateOnce) {
  EXPECT_TRUE(runtime().device(cpu).reflect(sample).find("target"));
  build(sample);
  build(sample, KernelConfiguration().set_block({8}));
  EXPECT_EQ(translations, 1);
  EXPECT_EQ(compilations, 2);
}

TEST_F(MemoryCache, KernelsThatShareCodeKeepTheirOwnConfigurationAndDevice) {
  probe.devices[2] = probe.devices[1];
  const Device one = runtime().device(gpu), twin = runtime().device(second_gpu);
  static_cast<void>(one.compile(sample, KernelConfiguration().set_grid({3})));
  EXPECT_EQ(one.compile(sample, KernelConfiguration().set_grid({5})).configuration().grid(),
            Dim3{5});
  EXPECT_EQ(one.compile(sample, KernelConfiguration("b").set_grid({5})).configuration().name(),
            "b");
  EXPECT_EQ(twin.compile(sample, KernelConfiguration().set_grid({3})).device(), twin);
  EXPECT_EQ(compilations, 1);
}

TEST_F(MemoryCache, KernelsThatShareCodeKeepTheirOwnDeclaredParameters) {
  build(opaque("raw"));
  EXPECT_EQ(
      build(opaque("raw").declare_parameters({.bindings = {{}}})).parameters().bindings.size(), 1U);
  expect_error(ErrorCode::invalid_argument, {"declare"}, [&] { build({"raw", "", "opaque"}); });
}

TEST_F(MemoryCache, ThreadsThatAskForOneKernelShareOneCompile) {
  std::vector<Kernel> kernels(thread_count);
  on_all_threads([&](int i) { kernels[i] = build(sample); });
  EXPECT_EQ(translations, 1);
  EXPECT_EQ(compilations, 1);
  EXPECT_EQ(loads, 1);
  EXPECT_EQ(std::ranges::count(kernels, kernels[0].id(), &Kernel::id), thread_count);
  EXPECT_EQ(std::ranges::count(kernels, KernelOrigin::compiler, &Kernel::origin), 1);
}

TEST_F(MemoryCache, AFailureReachesOnlyTheThreadThatMetIt) {
  for (const std::string stage : {"translate", "compile", "load"}) {
    std::atomic<bool> faulty = true;
    on_call = [&](std::string_view call) {
      if (call == stage && faulty.exchange(false)) throw sdk::Error(HEDDLE_STATUS_INTERNAL, "once");
    };
    std::atomic<int> failures = 0;
    on_all_threads([&](int) {
      try {
        build(opaque(stage));
      } catch (const Error&) {
        ++failures;
      }
    });
    EXPECT_EQ(failures, 1) << stage;
    on_call = [](std::string_view) {};
  }
}

TEST_F(MemoryCache, ASlowCompileHoldsUpNoOtherKernel) {
  build(opaque("ready"));
  on_call = [&](std::string_view) {
    ++gate.arrivals;
    await([&] { return gate.open.load(); });
  };
  const std::jthread slow([&] { build(opaque("slow")); });
  await([&] { return gate.arrivals == 1; });
  EXPECT_EQ(build(opaque("ready")).origin(), KernelOrigin::memory_cache);
  gate.open = true;
}

TEST_F(MemoryCache, ThreadsCanCompileWhileOthersClear) {
  options.set_disk_cache(true);
  on_all_threads([&](int i) {
    for (int round = 0; round < 20; ++round) {
      if (i % 4 == 0) runtime().cache().clear();
      EXPECT_EQ(build(opaque("k"), KernelConfiguration().set_block({7})).workgroup_size(), Dim3{7});
    }
  });
  EXPECT_THAT(warnings, IsEmpty());
}

TEST_F(MemoryCache, ItKeepsTheMostRecentlyUsedKernelsAndDestroysTheRest) {
  const Kernel held = build(opaque("held"));
  const std::uint64_t favourite = build(opaque("favourite")).id();
  const int others = probe.objects - 2;
  for (int i = 0; i < 1100; ++i) {
    build(opaque(std::to_string(i)));
    ASSERT_EQ(build(opaque("favourite")).id(), favourite);
  }
  EXPECT_EQ(probe.objects - others, 1024 + 1);
  EXPECT_TRUE(held.valid());
  EXPECT_EQ(build(opaque("held")).origin(), KernelOrigin::compiler);
}

TEST_F(MemoryCache, LargeSourcesCountAgainstItsSize) {
  const auto large =
      KernelDefinition("a", std::string(33 << 20, ' '), "opaque").declare_parameters({});
  const std::uint64_t id = build(large).id();
  build(KernelDefinition(large).set_name("b"));
  EXPECT_NE(build(large).id(), id);
}

TEST_F(MemoryCache, ALostDeviceGivesNoKernel) {
  const Device device = build(sample).device();
  on_call = [](std::string_view) { throw sdk::Error(HEDDLE_STATUS_DEVICE_LOST, "gone"); };
  expect_error(ErrorCode::device_lost, {}, [&] { build(opaque("next")); });
  expect_error(ErrorCode::device_lost, {}, [&] { static_cast<void>(device.compile(sample)); });
}

TEST_F(MemoryCache, ADeviceWithNoIdentityIsCachedOnlyInMemoryAndSharesNothing) {
  options.set_disk_cache(true);
  probe.devices[0].identity = "";
  probe.devices[1] = probe.devices[0];
  EXPECT_EQ(build(sample).id(), build(sample).id());
  static_cast<void>(runtime().device(gpu).compile(sample));
  EXPECT_EQ(compilations, 2);
  EXPECT_THAT(entry_paths(), IsEmpty());
}

}  // namespace
}  // namespace heddle::test
