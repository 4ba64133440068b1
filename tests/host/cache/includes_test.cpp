#include "host/cache/cache_fixture.hpp"

namespace heddle::test {
namespace {

/// Each test runs on one runtime, and again with a new runtime for every compile.
class CachedIncludes : public CacheTest, public testing::WithParamInterface<KernelOrigin> {
 protected:
  CachedIncludes() { folder.write("source/outer.glsl", "#include \"inner.glsl\"\n"); }

  std::string declare(const std::string& file, const std::string& name) {
    return folder.write(file, "buffer B { float " + name + "; };\n");
  }

  Kernel next() {
    if (GetParam() == KernelOrigin::disk_cache) drop_runtime();
    return build(definition, configuration);
  }

  /// It must be compiled, with a parameter of this name, and then be a hit.
  void expect_recompiled(const std::string& name) {
    for (const KernelOrigin origin : {KernelOrigin::compiler, GetParam()}) {
      const Kernel kernel = next();
      EXPECT_EQ(kernel.origin(), origin) << name;
      EXPECT_TRUE(kernel.parameters().find(name)) << name;
    }
  }

  KernelDefinition definition = KernelDefinition::from_file(
      folder.write("source/k.comp",
                   "#version 450\n#extension GL_GOOGLE_include_directive : require\n"
                   "#include \"outer.glsl\"\nvoid main() {}\n"));
  const KernelConfiguration configuration =
      KernelConfiguration().add_include_path(folder / "first").add_include_path(folder / "second");
};

INSTANTIATE_TEST_SUITE_P(, CachedIncludes,
                         testing::Values(KernelOrigin::memory_cache, KernelOrigin::disk_cache),
                         [](const auto& each) { return each.index == 0 ? "memory" : "disk"; });

TEST_P(CachedIncludes, AnIncludeFunctionReplacesTheSourcesFolderAndIsAskedAgain) {
  declare("source/inner.glsl", "beside");
  declare("first/inner.glsl", "in_path");
  std::string outer = "buffer B { float in_memory; };\n";
  definition.set_include_function([&](const IncludeRequest& request) {
    if (outer.empty()) throw 7;
    return request.name == "outer.glsl" ? std::optional(IncludedFile{"outer", outer})
                                        : std::nullopt;
  });
  expect_recompiled("in_memory");
  outer = "#include \"inner.glsl\"\n";
  expect_recompiled("in_path");
  outer.clear();
  expect_error(ErrorCode::compile_failed, {"k.comp:3", "include function threw"}, [&] { next(); });
}

TEST_P(CachedIncludes, AnEditRecompilesEvenIfTheSizeAndTimeStay) {
  const std::string file = declare("source/inner.glsl", "old");
  const auto time = fs::last_write_time(file);
  expect_recompiled("old");
  declare("source/inner.glsl", "now");
  fs::last_write_time(file, time);
  expect_recompiled("now");
  EXPECT_EQ(compilations, 2);
}

TEST_P(CachedIncludes, SavingTheSameBytesDoesNot) {
  declare("source/inner.glsl", "same");
  expect_recompiled("same");
  declare("source/inner.glsl", "same");
  EXPECT_EQ(next().origin(), GetParam());
}

TEST_P(CachedIncludes, ANewFileThatIsFoundFirstRecompiles) {
  declare("second/inner.glsl", "far");
  expect_recompiled("far");
  declare("first/inner.glsl", "nearer");
  expect_recompiled("nearer");
  declare("source/inner.glsl", "beside");
  expect_recompiled("beside");
}

TEST_P(CachedIncludes, ALinkThatLeadsElsewhereRecompiles) {
  const std::string link = folder / "source/inner.glsl";
  for (const std::string version : {"one", "two"}) {
    // The two files are alike, and differ only in what lies beside them.
    declare(version + "/last.glsl", version);
    fs::remove(link);
    fs::create_symlink(folder.write(version + "/inner.glsl", "#include \"last.glsl\"\n"), link);
    expect_recompiled(version);
  }
}

TEST_P(CachedIncludes, ARemovedFileIsAnErrorUntilThereIsOneAgain) {
  const std::string file = declare("source/inner.glsl", "was");
  expect_recompiled("was");
  fs::remove(file);
  expect_error(ErrorCode::compile_failed, {"inner.glsl"}, [&] { next(); });
  declare("source/inner.glsl", "is");
  expect_recompiled("is");
}

}  // namespace
}  // namespace heddle::test
