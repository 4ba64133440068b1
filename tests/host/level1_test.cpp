// Today's host with tests/abstractions/level1_plugin.c, which is built from the frozen headers.
#include "host/fixture.hpp"

namespace heddle::test {
namespace {

std::string level1_file(const std::string& variant) {
  return PLUGIN_FOLDER "/level1/" + variant + ".so";
}

RuntimeOptions with_only(const std::string& plugin) {
  return RuntimeOptions().set_isolated().add_plugin_path(plugin);
}

/// Fills, copies in, dispatches and copies out. Gives the view that the plugin described.
View expect_it_adds(const std::string& variant) {
  const Runtime runtime(with_only(level1_file(variant)));
  const Device device = runtime.device("level1");
  EXPECT_EQ(device.name(), "Adder");
  const Kernel kernel = device.compile({"seven", "7", "add"});
  const auto given = runtime.buffer(Words{1, 2, 3, 4});
  const auto zeros = runtime.buffer<std::uint32_t>(2);
  kernel.launch(groups(2), {{"x", given.slice(1)}});
  kernel.launch(groups(1), {{"x", zeros}});
  EXPECT_THAT(given.read(), ElementsAre(1, 9, 10, 4));
  EXPECT_THAT(zeros.read(), ElementsAre(7, 0));
  return kernel.parameters().bindings.at(0).views.at(0);
}

KernelOrigin origin_with(const std::string& plugin, const Folder& folder) {
  const Runtime runtime(with_only(plugin).set_cache_directory(folder / "cache"));
  return runtime.device("level1").compile({"seven", "7", "add"}).origin();
}

TEST(Level1Plugin, RunsAKernel) { EXPECT_EQ(expect_it_adds("plain").instance_name, "instance"); }

TEST(Level1Plugin, RunsAKernelWithLongerTablesAndStructs) {
  EXPECT_EQ(expect_it_adds("longer").instance_name, "instance");
}

TEST(Level1Plugin, WhatLiesPastAShorterTableOrStructIsTakenAsZero) {
  EXPECT_EQ(expect_it_adds("shorter").instance_name, "");
}

TEST(Level1Plugin, ATableThatEndsBeforeARequiredCallIsRefused) {
  const auto reason = [](const std::string& variant) {
    return Runtime(with_only(level1_file(variant))).plugins().at(0).skipped_because;
  };
  EXPECT_EQ(reason("cut_plugin"), "its table lacks the get_extension call");
  EXPECT_EQ(reason("cut_queue"), "its table lacks a queue call");
}

TEST(Level1Plugin, AnotherBuildWithTheSameIdentityMissesTheCacheAndACopyDoesNot) {
  const Folder folder;
  std::filesystem::copy_file(level1_file("plain"), folder / "copy.so");
  EXPECT_EQ(origin_with(level1_file("plain"), folder), KernelOrigin::compiler);
  EXPECT_EQ(origin_with(folder / "copy.so", folder), KernelOrigin::disk_cache);
  EXPECT_EQ(origin_with(level1_file("longer"), folder), KernelOrigin::compiler);
}

TEST(Level1Plugin, WithNoBuildIdTheFilesTimeTellsBuildsApart) {
  const Folder folder;
  const std::string file = folder / "copy.so";
  std::filesystem::copy_file(level1_file("shorter"), file);
  EXPECT_EQ(origin_with(file, folder), KernelOrigin::compiler);
  EXPECT_EQ(origin_with(file, folder), KernelOrigin::disk_cache);
  std::filesystem::last_write_time(
      file, std::filesystem::last_write_time(file) + std::chrono::seconds(1));
  EXPECT_EQ(origin_with(file, folder), KernelOrigin::compiler);
}

}  // namespace
}  // namespace heddle::test
