// Folders that cannot be written, or that somebody else could have written.
#include <linux/capability.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "host/cache/cache_fixture.hpp"

namespace heddle::test {
namespace {

constexpr uid_t stranger = 4321;

/// Makes permissions bind this thread even if it is root's.
class Unprivileged {
 public:
  Unprivileged() {
    EXPECT_EQ(syscall(SYS_capget, &header_, saved_.data()), 0);
    auto none = saved_;
    for (auto& part : none) part.effective = 0;
    EXPECT_EQ(syscall(SYS_capset, &header_, none.data()), 0);
  }
  ~Unprivileged() { syscall(SYS_capset, &header_, saved_.data()); }

 private:
  __user_cap_header_struct header_{_LINUX_CAPABILITY_VERSION_3, 0};
  std::array<__user_cap_data_struct, 2> saved_{};
};

class CacheFolder : public CacheTest {
 protected:
  CacheFolder() {
    build(opaque("stored"));
    own = user_folder();
    paths = entry_paths();
    drop_runtime();
  }

  void compile_new_kernels() {
    for (const char* name : {"a", "b"}) build(opaque(name));
  }

  void expect_memory_only(const std::string& cause) {
    EXPECT_EQ(build(opaque("a")).origin(), KernelOrigin::memory_cache);
    EXPECT_THAT(warnings, ElementsAre(HasSubstr(cause)));
  }

  void expect_distrusted(const std::string& reason) {
    warnings.clear();
    EXPECT_EQ(build_afresh(opaque("stored")).origin(), KernelOrigin::compiler);
    compile_new_kernels();
    expect_memory_only(reason);
    expect_error(ErrorCode::unreadable_file, {"not trusted", reason},
                 [&] { runtime().cache().clear(); });
    // Two entries, the tally and the drafts' folder.
    EXPECT_EQ(std::distance(fs::directory_iterator(own), {}), 4);
  }

  std::string own;
  std::vector<std::string> paths;
};

TEST_F(CacheFolder, EntriesAreTheUsersAloneWhateverTheUmask) {
  fs::remove_all(own);
  const mode_t before = umask(0);
  build(opaque("stored"));
  umask(before);
  EXPECT_EQ(own, folder / ("cache/user-" + std::to_string(geteuid())));
  EXPECT_EQ(fs::status(own).permissions(), fs::perms::owner_all);
  EXPECT_EQ(fs::status(paths.at(0)).permissions(), fs::perms::owner_read | fs::perms::owner_write);
}

TEST_F(CacheFolder, TheDirectoryMayBeSharedOrTheUsersOwnLink) {
  fs::permissions(folder / "cache", fs::perms::all | fs::perms::sticky_bit);
  fs::create_symlink(folder / "cache", folder / "link");
  options.set_cache_directory(folder / "link");
  EXPECT_EQ(build(opaque("stored")).origin(), KernelOrigin::disk_cache);
}

TEST_F(CacheFolder, OneThatOthersCanWriteIsNotTrusted) {
  for (const fs::perms others : {fs::perms::group_write, fs::perms::others_write}) {
    fs::permissions(own, fs::perms::owner_all | others);
    expect_distrusted("others can write");
  }
}

TEST_F(CacheFolder, ALinkInItsPlaceIsNotTrusted) {
  fs::rename(own, folder / "elsewhere");
  fs::create_symlink(folder / "elsewhere", own);
  expect_distrusted("symbolic link");
}

TEST_F(CacheFolder, OneThatAnotherUserOwnsIsNotTrusted) {
  if (chown(own.c_str(), stranger, stranger) != 0) GTEST_SKIP() << "only root can give files away";
  expect_distrusted("another user owns it");
}

TEST_F(CacheFolder, AnotherUsersLinkAsTheDirectoryIsNotTrusted) {
  fs::create_symlink(folder / "cache", folder / "link");
  if (lchown((folder / "link").c_str(), stranger, stranger) != 0) {
    GTEST_SKIP() << "only root can give files away";
  }
  options.set_cache_directory(folder / "link/");
  expect_distrusted("another user's symbolic link");
}

TEST_F(CacheFolder, AnEntryThatOthersCanWriteOrThatIsALinkIsAMiss) {
  fs::permissions(paths.at(0), fs::perms::others_write, fs::perm_options::add);
  EXPECT_EQ(build_afresh(opaque("stored")).origin(), KernelOrigin::compiler);
  fs::rename(paths.at(0), folder / "moved");
  fs::create_symlink(folder / "moved", paths.at(0));
  EXPECT_EQ(build_afresh(opaque("stored")).origin(), KernelOrigin::compiler);
  EXPECT_EQ(build_afresh(opaque("stored")).origin(), KernelOrigin::disk_cache);
}

TEST_F(CacheFolder, OneThatCannotBeMadeCostsOneWarning) {
  options.set_cache_directory(folder.write("file", "") + "/cache");
  compile_new_kernels();
  expect_memory_only("Not a directory");
}

TEST_F(CacheFolder, AReadOnlyOneStillGivesHitsAndCostsOneWarning) {
  static_cast<void>(runtime());
  const std::array folders{own, own + "/drafts"};
  for (const auto& path : folders)
    fs::permissions(path, fs::perms::owner_read | fs::perms::owner_exec);
  {
    const Unprivileged scope;
    EXPECT_EQ(build(opaque("stored")).origin(), KernelOrigin::disk_cache);
    EXPECT_THAT(warnings, IsEmpty());
    compile_new_kernels();
  }
  for (const auto& path : folders) fs::permissions(path, fs::perms::owner_all);
  expect_memory_only("Permission denied");
}

TEST_F(CacheFolder, NoRoomCostsOneWarningLeavesNothingAndIsNotRemembered) {
  rlimit usual{};
  ASSERT_EQ(getrlimit(RLIMIT_FSIZE, &usual), 0);
  const rlimit tight{20, usual.rlim_max};
  ASSERT_EQ(setrlimit(RLIMIT_FSIZE, &tight), 0);
  compile_new_kernels();
  ASSERT_EQ(setrlimit(RLIMIT_FSIZE, &usual), 0);
  expect_memory_only("File too large");
  EXPECT_TRUE(fs::is_empty(own + "/drafts"));
  EXPECT_EQ(entry_paths(), paths);
  build(opaque("later"));
  EXPECT_EQ(build_afresh(opaque("later")).origin(), KernelOrigin::disk_cache);
}

}  // namespace
}  // namespace heddle::test
