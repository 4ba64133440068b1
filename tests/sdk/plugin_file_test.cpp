// What `heddle_add_plugin` builds.
#include <cstdio>

#include <dlfcn.h>
#include <gmock/gmock.h>

#include <heddle/abi/plugin.h>
#include <heddle/sdk/build_id.hpp>

namespace {

TEST(PluginFile, ExportsTheEntryFunctionAlone) {
  FILE* pipe =
      popen("'" NM "' --dynamic --defined-only --format=just-symbols '" BARE_PLUGIN "'", "r");
  ASSERT_NE(pipe, nullptr);
  std::string symbols(4096, '\0');
  symbols.resize(std::fread(symbols.data(), 1, symbols.size(), pipe));
  EXPECT_EQ(pclose(pipe), 0);
  EXPECT_EQ(symbols, HEDDLE_PLUGIN_ENTRY_NAME "\n");
}

TEST(PluginFile, LogsABuildIdOfItsOwn) {
  void* library = dlopen(BARE_PLUGIN, RTLD_NOW | RTLD_LOCAL);
  ASSERT_NE(library, nullptr) << dlerror();
  const heddle_plugin* plugin = reinterpret_cast<heddle_plugin_entry_function*>(
      dlsym(library, HEDDLE_PLUGIN_ENTRY_NAME))(HEDDLE_ABI_LEVEL);

  std::string logged;
  const heddle_host host{.struct_size = sizeof host,
                         .context = &logged,
                         .log = [](void* context, heddle_log_level, heddle_string text) {
                           static_cast<std::string*>(context)->append(text.data, text.size);
                         }};
  const heddle_instance_request request{.struct_size = sizeof request, .host = &host};
  const heddle_sink error{.write = [](void*, const void*, std::uint64_t) {}};
  heddle_instance* instance = nullptr;
  ASSERT_EQ(plugin->instance->create(&request, &instance, &error), HEDDLE_STATUS_OK);
  plugin->instance->destroy(instance);

  EXPECT_THAT(logged, testing::MatchesRegex("[0-9a-f]{16,}"));
  EXPECT_NE(logged, heddle::sdk::build_id());
}

}  // namespace
