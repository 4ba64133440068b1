#include <sys/stat.h>

#include "host/cache/cache_fixture.hpp"

namespace heddle::test {
namespace {

class DiskCache : public CacheTest {
 protected:
  std::uintmax_t bytes_on_disk() {
    std::uintmax_t total = 0;
    for (const auto& item : fs::recursive_directory_iterator(folder / "cache")) {
      if (item.is_regular_file()) total += item.file_size();
    }
    return total;
  }
};

std::string spell_field(const Field& field) {
  std::string text = testing::PrintToString(
      std::tuple(field.name, field.type_name(), field.offset, field.length, field.stride,
                 field.specialised_length, field.row_stride, field.column_stride));
  for (const Field& child : field.children) text += spell_field(child);
  return text + ";";
}

std::string spell_parameters(const Parameters& parameters) {
  std::string text;
  for (const Binding& each : parameters.bindings) {
    text += testing::PrintToString(
        std::tuple(each.kind, each.set, each.number, each.element, each.array_length, each.access));
    for (const View& view : each.views) {
      text += view.block_name + view.instance_name + std::to_string(view.size);
      for (const Field& member : view.members) text += spell_field(member);
    }
  }
  for (const Constant& each : parameters.constants) {
    text += std::to_string(each.id) + each.name + to_string(each.default_value);
  }
  return text;
}

TEST_F(DiskCache, AHitNeitherTranslatesNorCompilesAndDescribesTheSameKernel) {
  const KernelDefinition definition("rich", R"(#version 450
layout(constant_id = 3) const int count = 5;
layout(constant_id = 4) const float gain = -0.25;
struct Item { vec3 place; mat2x3 turn; };
layout(set = 1, binding = 2, row_major) readonly buffer Items { uint n; Item items[]; } given[2];
layout(binding = 0) uniform Weights { float weights[count]; };
layout(binding = 1) writeonly buffer Out { float result; };
layout(push_constant) uniform Push { ivec2 k; };
void main() { result = given[1].items[k.x].place.y * weights[1] * gain; })");
  const auto configuration = KernelConfiguration().set_block({4, 2}).set_constant("gain", 2);
  const std::string compiled = spell_parameters(build(definition, configuration).parameters());
  drop_runtime();
  EXPECT_EQ(spell_parameters(runtime().device(cpu).reflect(definition)), compiled);
  const Kernel kernel = build(definition, configuration);
  EXPECT_EQ(kernel.origin(), KernelOrigin::disk_cache);
  EXPECT_EQ(spell_parameters(kernel.parameters()), compiled);
  EXPECT_EQ(kernel.workgroup_size(), (Dim3{4, 2, 1}));
  EXPECT_EQ(translations, 1);
  EXPECT_EQ(compilations, 1);
  EXPECT_THAT(warnings, IsEmpty());
}

TEST_F(DiskCache, AnEntryWithAnyByteChangedOrCutOrAddedIsAMissAndIsReplaced) {
  build(opaque("k"));
  const std::vector<std::string> paths = entry_paths();
  ASSERT_EQ(paths.size(), 2U);
  for (const std::string& path : paths) {
    const std::string whole = bytes_of(path);
    std::vector<std::string> damaged{whole + '\0', std::string(whole.size(), '\0')};
    for (std::size_t i = 0; i < whole.size(); ++i) {
      damaged.push_back(whole.substr(0, i));
      damaged.emplace_back(whole)[i] ^= 0x40;
    }
    for (const std::string& bytes : damaged) {
      overwrite(path, bytes);
      ASSERT_EQ(build_afresh(opaque("k")).origin(), KernelOrigin::compiler);
      ASSERT_EQ(bytes_of(path), whole);
    }
  }
  EXPECT_THAT(warnings, IsEmpty());
}

TEST_F(DiskCache, AnEntryOfAnotherVersionIsAMiss) {
  build(sample);
  for (const char version : {'\0', '\2'}) {
    for (const std::string& path : entry_paths()) {
      std::string bytes = bytes_of(path);
      ASSERT_EQ(bytes.substr(0, 12), std::string("HEDDLEKC\1\0\0\0", 12));
      bytes[8] = version;
      overwrite(path, bytes);
    }
    EXPECT_FALSE(runtime().cache().entries().at(0).valid());
    EXPECT_EQ(build_afresh(sample).origin(), KernelOrigin::compiler);
  }
}

TEST_F(DiskCache, AnotherKernelsEntryUnderThisOnesNameIsAMiss) {
  const auto narrow = KernelConfiguration().set_block({2});
  build(sample, narrow);
  build(sample, KernelConfiguration().set_block({64}));
  const std::vector<std::string> paths = entry_paths();
  overwrite(paths.at(1), bytes_of(paths.at(0)));
  const Kernel kernel = build_afresh(sample, narrow);
  EXPECT_EQ(kernel.origin(), KernelOrigin::compiler);
  EXPECT_EQ(kernel.workgroup_size(), Dim3{2});
}

TEST_F(DiskCache, APipeInAnEntrysPlaceIsAMiss) {
  build(sample);
  for (const std::string& path : entry_paths()) {
    fs::remove(path);
    ASSERT_EQ(mkfifo(path.c_str(), 0600), 0);
  }
  EXPECT_EQ(build_afresh(sample).origin(), KernelOrigin::compiler);
  EXPECT_EQ(build_afresh(sample).origin(), KernelOrigin::disk_cache);
}

TEST_F(DiskCache, StoredCodeThatThePluginRefusesIsCompiledAgain) {
  build(sample);
  on_call = [&](std::string_view call) {
    if (call == "load" && compilations == 1) throw sdk::Error(HEDDLE_STATUS_UNSUPPORTED, "old");
  };
  EXPECT_EQ(build_afresh(sample).origin(), KernelOrigin::compiler);
  EXPECT_EQ(compilations, 2);
}

TEST_F(DiskCache, TheCapEvictsTheLeastRecentlyUsed) {
  constexpr std::uint64_t cap = 40 << 10;
  options.set_cache_max_size(cap);
  const auto numbered = [](int i) { return opaque(std::string(900, 'k') + std::to_string(i)); };
  build(numbered(0));
  for (int i = 1; i < 40; ++i) {
    build_afresh(numbered(i));
    ASSERT_LE(bytes_on_disk(), cap);
    ASSERT_EQ(build(numbered(0)).origin(), KernelOrigin::disk_cache) << i;
  }
  EXPECT_GT(bytes_on_disk(), cap * 3 / 4);
  EXPECT_EQ(build_afresh(numbered(30)).origin(), KernelOrigin::disk_cache);
  EXPECT_EQ(build_afresh(numbered(10)).origin(), KernelOrigin::compiler);
}

TEST_F(DiskCache, ALoweredCapHoldsFromTheNextWriteEvenIfTheTallyWasLost) {
  for (int i = 0; i < 20; ++i) build(opaque(std::to_string(i)));
  ASSERT_TRUE(fs::remove(user_folder() + "/tally"));
  options.set_cache_max_size(8 << 10);
  build_afresh(opaque("last"));
  EXPECT_LT(entry_paths().size(), 8U);
  EXPECT_EQ(build_afresh(opaque("last")).origin(), KernelOrigin::disk_cache);
}

TEST_F(DiskCache, AnEntryLargerThanTheCapEvictsNothing) {
  options.set_cache_max_size(8 << 10);
  build(opaque("small"));
  build(opaque(std::string(9 << 10, 'k')));
  EXPECT_EQ(entry_paths().size(), 2U);
  EXPECT_EQ(build_afresh(opaque("small")).origin(), KernelOrigin::disk_cache);
}

TEST_F(DiskCache, AWriteRemovesDraftsThatKilledWritersLeft) {
  build(opaque("a"));
  const std::string stale = user_folder() + "/drafts/stale", live = user_folder() + "/drafts/live";
  overwrite(stale, "half");
  overwrite(live, "half");
  fs::last_write_time(stale, fs::last_write_time(stale) - std::chrono::hours(1));
  build(opaque("b"));
  EXPECT_FALSE(fs::exists(stale));
  EXPECT_TRUE(fs::exists(live));
}

TEST_F(DiskCache, TheFolderMayBeRemovedWhileARuntimeLives) {
  build(opaque("a"));
  fs::remove_all(folder / "cache");
  build(opaque("b"));
  EXPECT_EQ(build_afresh(opaque("b")).origin(), KernelOrigin::disk_cache);
  EXPECT_THAT(warnings, IsEmpty());
}

TEST_F(DiskCache, TurnedOffItIsNotReadButCanBeListed) {
  build(sample);
  const RuntimeOptions on = options;
  options.set_disk_cache(false);
  EXPECT_EQ(build_afresh(sample).origin(), KernelOrigin::compiler);
  options = RuntimeOptions(on).set_cache_max_size(0);
  EXPECT_EQ(build_afresh(sample).origin(), KernelOrigin::compiler);
  EXPECT_EQ(entry_paths().size(), 2U);
}

TEST_F(DiskCache, ListingDescribesEachEntryAndMakesNothing) {
  const Cache cache = runtime().cache();
  EXPECT_THAT(cache.entries(), IsEmpty());
  EXPECT_EQ(cache.clear(), 0U);
  EXPECT_FALSE(fs::exists(folder / "cache"));
  const auto start = std::chrono::system_clock::now();
  build(sample);
  const std::vector<CacheEntry> entries = cache.entries();
  ASSERT_EQ(entries.size(), 2U);
  EXPECT_EQ(entries[0].kind(), CacheEntry::Kind::code);
  EXPECT_EQ(entries[1].kind(), CacheEntry::Kind::module);
  for (const CacheEntry& entry : entries) {
    EXPECT_TRUE(entry.valid());
    EXPECT_EQ(entry.kernel(), "sample");
    EXPECT_EQ(entry.device(), cpu);
    EXPECT_EQ(entry.size_bytes(), fs::file_size(entry.path()));
    EXPECT_GE(entry.last_used(), start);
  }
}

TEST_F(DiskCache, ClearingRemovesEntriesAndDraftsAndNoOtherFile) {
  const Kernel kernel = build(sample);
  for (const char* name : {"/notes.code", "/drafts/half"}) overwrite(user_folder() + name, "text");
  EXPECT_EQ(runtime().cache().clear(), 2U);
  EXPECT_EQ(bytes_of(user_folder() + "/notes.code"), "text");
  EXPECT_EQ(bytes_on_disk(), 4U);
  EXPECT_TRUE(kernel.valid());
  EXPECT_EQ(build(sample).origin(), KernelOrigin::compiler);
}

}  // namespace
}  // namespace heddle::test
