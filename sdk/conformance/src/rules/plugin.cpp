// plugin.h, instance.h and device.h.
#include <algorithm>
#include <bit>
#include <chrono>
#include <cstdlib>
#include <cstring>
#include <thread>

#include <elf.h>

#include <heddle/abi/extensions/host_memory.h>
#include <heddle/abi/extensions/native_kernels.h>
#include <heddle/abi/extensions/primitives.h>
#include <heddle/abi/extensions/timestamps.h>

#include "rules/rules.hpp"

namespace heddle::conformance {
namespace {

/// Every table of calls is its size, a reserved word and then only functions.
void require_calls(Probe& probe, std::string_view name, const void* table, std::size_t size) {
  probe.require(table != nullptr, "the table of ", name, " calls is null");
  const auto* head = static_cast<const std::uint32_t*>(table);
  probe.require(head[0] >= size, "the table of ", name, " calls has a struct_size of ", head[0],
                ", below ", size);
  probe.require(head[1] == 0, "the reserved field of the ", name, " calls is not zero");
  for (std::size_t i = 1; i < size / sizeof(void*); ++i) {
    void* call = nullptr;
    std::memcpy(&call, static_cast<const char*>(table) + i * sizeof call, sizeof call);
    probe.require(call != nullptr, name, " call number ", i, " is null");
  }
}

void check_table(Probe& probe) {
  const heddle_plugin& table = probe.plugin();
  probe.require(table.struct_size >= sizeof table, "its struct_size is ", table.struct_size,
                ", below ", sizeof table);
  probe.require(table.abi_level >= 1 && table.abi_level <= HEDDLE_ABI_LEVEL, "asked for level ",
                HEDDLE_ABI_LEVEL, ", it gave level ", table.abi_level);
  require_calls(probe, "instance", table.instance, sizeof *table.instance);
  require_calls(probe, "device", table.device, sizeof *table.device);
  require_calls(probe, "buffer", table.buffer, sizeof *table.buffer);
  require_calls(probe, "compiler", table.compiler, sizeof *table.compiler);
  require_calls(probe, "kernel", table.kernel, sizeof *table.kernel);
  require_calls(probe, "queue", table.queue, sizeof *table.queue);
  probe.require(table.get_extension != nullptr, "get_extension is null");
  probe.subject().send(Topic::backend, view(table.name));
  probe.subject().send(Topic::version, view(table.version));
}

std::vector<std::string_view> views_of(heddle_strings list) {
  std::vector<std::string_view> texts;
  for (std::uint64_t i = 0; i < list.count; ++i) texts.push_back(view(list.data[i]));
  return texts;
}

void check_creation(Probe& probe) {
  const heddle_plugin& table = probe.plugin();
  for (const BackendOption& option : probe.plan().options) {
    if (option.backend == view(table.name) &&
        std::ranges::count(views_of(table.option_names), option.key) != 0) {
      continue;
    }
    probe.subject().end(Topic::wrong_plan,
                        spell("the backend '", view(table.name), "' has no setting ",
                              option.backend, ".", option.key));
  }
  const std::uint32_t count = table.device->count(probe.instance());
  for (std::uint32_t index = 0; index < count; ++index) {
    probe.subject().send(Topic::device, view(Probe(probe.subject(), index).info().name));
  }
}

void check_names(Probe& probe) {
  const heddle_plugin& table = probe.plugin();
  const std::string_view name = view(table.name);
  probe.require(!name.empty() && name != "gpu" && name != "auto" &&
                    name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_") == name.npos,
                "'", name, "' cannot be a backend's name");
  probe.require(is_utf8(view(table.version)), "the version is not UTF-8");
  for (const std::string_view option : views_of(table.option_names)) {
    probe.require(!option.empty() && option != "enabled" && option != "check", "'", option,
                  "' cannot be an option's name");
  }
}

void check_levels(Probe& probe) {
  heddle_plugin_entry_function* entry = probe.subject().entry();
  probe.require(entry(0) == nullptr, "it gave a table to a host of level 0");
  for (const std::uint32_t level : {HEDDLE_ABI_LEVEL + 1U, UINT32_MAX}) {
    const heddle_plugin* table = entry(level);
    probe.require(table != nullptr, "it gave no table to a newer host, of level ", level);
    probe.require(table->abi_level >= probe.plugin().abi_level && table->abi_level <= level,
                  "it gave level ", table->abi_level, " to a host of level ", level);
  }
}

void check_purity(Probe& probe) {
  const heddle_plugin before = probe.plugin();
  probe.require(probe.subject().entry_leftovers <= 0, "it started a thread or opened a file");
  const heddle_plugin* after = probe.subject().entry()(HEDDLE_ABI_LEVEL);
  probe.require(after != nullptr && std::memcmp(&before, after, sizeof before) == 0,
                "a second call gave another table");
}

void check_exports(Probe& probe) {
  const std::string file = read_file(probe.plan().plugin).value_or("");
  const auto read = [&](auto& target, std::uint64_t offset) {
    probe.require(offset <= file.size() && sizeof target <= file.size() - offset,
                  "the file is truncated");
    std::memcpy(&target, file.data() + offset, sizeof target);
  };
  Elf64_Ehdr header{};
  read(header, 0);
  for (std::size_t i = 0; i < header.e_shnum; ++i) {
    Elf64_Shdr symbols{}, names{};
    read(symbols, header.e_shoff + i * sizeof symbols);
    if (symbols.sh_type != SHT_DYNSYM) continue;
    read(names, header.e_shoff + symbols.sh_link * sizeof names);
    for (std::uint64_t at = 0; at < symbols.sh_size; at += sizeof(Elf64_Sym)) {
      Elf64_Sym symbol{};
      read(symbol, symbols.sh_offset + at);
      // Linkers add markers and version names, which have no size.
      if (symbol.st_shndx == SHN_UNDEF || symbol.st_size == 0) continue;
      const std::string_view name = &file.at(names.sh_offset + symbol.st_name);
      probe.require(name == HEDDLE_PLUGIN_ENTRY_NAME, "it also exports ", name);
    }
    return;
  }
  probe.skip("the file has no section of dynamic symbols");
}

void check_wrong_options(Probe& probe) {
  const heddle_plugin& table = probe.plugin();
  bool refused = false;
  for (const std::string_view name : views_of(table.option_names)) {
    const heddle_pair option{to_abi(name), to_abi("?wrong?")};
    heddle_instance_request request = probe.subject().instance_request();
    request.options = {&option, 1};
    heddle_instance* made = nullptr;
    const Reply reply =
        probe.call([&](auto* error) { return table.instance->create(&request, &made, error); });
    if (reply.status == HEDDLE_STATUS_OK) {
      table.instance->destroy(made);
      continue;
    }
    refused = true;
    probe.require_status(spell("a wrong ", name), reply, HEDDLE_STATUS_INVALID_ARGUMENT);
    probe.require(reply.reason.starts_with(name), "the reason does not start with '", name,
                  "': ", reply.reason);
  }
  if (!refused) probe.skip("no option refuses arbitrary text");
}

void use_briefly(Probe& probe, Opened opened) {
  Probe other(probe, opened);
  const Buffer buffer = other.buffer(16);
  other.run(filling(other, buffer, 5));
  other.require_equal("a filled buffer", other.download(buffer), Words(4, 5));
}

void check_several_instances(Probe& probe) {
  const Opened own = {probe.instance(), probe.device()};
  Opened first, second;
  std::thread other([&] { first = probe.open(); });
  second = probe.open();
  other.join();
  use_briefly(probe, first);
  probe.close(first);
  use_briefly(probe, second);
  probe.close(second);
  use_briefly(probe, own);
}

void check_joining(Probe& probe) {
  const auto cycle = [&] {
    const Opened opened = probe.open();
    use_briefly(probe, opened);
    probe.close(opened);
  };
  // The first may start a driver's own threads.
  cycle();
  const std::ptrdiff_t before = count_own("task");
  cycle();
  cycle();
  // A joined thread is listed for a moment longer.
  probe.require(comes_true(probe, [&] { return count_own("task") < before + 2; }),
                "each destroyed instance leaves a thread running");
}

/// A host first waits for a while, so work that it leaves behind is well under way. No plugin could
/// keep a driver or layer that is still starting that work from meeting its own static destructors.
void check_exit(Probe& probe) {
  using namespace std::chrono;
  Batch& sample = slow_batch(probe, 4);
  probe.run(slow_batch(probe, 1));
  const auto start = steady_clock::now();
  probe.run(sample);
  const double seconds = duration<double>(steady_clock::now() - start).count();
  Batch& lasting =
      slow_batch(probe, static_cast<std::uint32_t>(4 / std::clamp(seconds, 0.004, 1.0)));
  probe.submit(lasting);
  std::this_thread::sleep_for(100ms);
  probe.subject().send(Topic::exiting, {});
  std::exit(0);
}

void check_info(Probe& probe) {
  const heddle_device_info info = probe.info();
  const std::string identity(view(info.identity)), name(view(info.name));
  probe.require(is_utf8(name) && is_utf8(view(info.driver)), "its name or driver is not UTF-8");
  for (const std::string_view language : views_of(info.languages)) {
    probe.require(!language.empty() &&
                      std::ranges::none_of(
                          language, [](char letter) { return letter >= 'A' && letter <= 'Z'; }),
                  "the language '", language, "' is not in lower case");
  }
  probe.require(info.max_buffer_size > 0, "max_buffer_size is 0");
  probe.require(std::has_single_bit(info.binding_alignment), "binding_alignment is ",
                info.binding_alignment, ", which is no power of two");
  probe.require(std::ranges::count(info.max_group_count, 0U) == 0, "a max_group_count is 0");
  probe.require(info.default_subgroup_size != 0 ||
                    (info.subgroup_sizes == 0 && !probe.has(HEDDLE_FEATURE_SUBGROUPS)),
                "it has subgroups, but default_subgroup_size is 0");
  probe.device();
  const heddle_device_info later = probe.info();
  probe.require(view(info.name) == name && view(info.identity) == identity,
                "the strings of an earlier description have changed");
  probe.require(view(later.identity) == identity && later.features == info.features,
                "a second description differs");
  probe.require(probe.index() < probe.plugin().device->count(probe.instance()),
                "the count of devices has changed");
}

void check_extensions(Probe& probe) {
  const auto get = [&](std::string_view name, std::uint32_t revision) {
    return probe.plugin().get_extension(probe.device(), to_abi(name), revision);
  };
  const struct {
    std::string_view name;
    std::size_t size;
    std::uint64_t feature;
  } known[] = {
      {HEDDLE_HOST_MEMORY_NAME, sizeof(heddle_host_memory_calls), HEDDLE_FEATURE_HOST_MEMORY},
      {HEDDLE_INDIRECT_DISPATCH_NAME, sizeof(heddle_indirect_dispatch_calls), 0},
      {HEDDLE_NATIVE_KERNELS_NAME, sizeof(heddle_native_kernels_calls), 0},
      {HEDDLE_PRIMITIVES_NAME, sizeof(heddle_primitives_calls), HEDDLE_FEATURE_PRIMITIVES},
      {HEDDLE_TIMESTAMPS_NAME, sizeof(heddle_timestamps_calls), 0}};
  probe.require(!get("no.such_extension", 1) && !get({}, 1), "it gave a table for an unknown name");
  for (const auto& [name, size, feature] : known) {
    const void* table = get(name, 1);
    probe.require(table || !probe.has(feature), "a feature promises ", name, ", which is missing");
    probe.require(!get(name, UINT32_MAX), "it gave ", name, " at revision ", UINT32_MAX);
    probe.require(!get(name.substr(0, name.size() - 1), 1), "it gave ", name,
                  " for a part of that name");
    if (table != nullptr) require_calls(probe, name, table, size);
  }
}

}  // namespace

Rules plugin_rules() {
  return {
      {"plugin.entry", Scope::essential, "The file loads, and its entry function gives a table.",
       [](Probe& probe) { probe.plugin(); }},
      {"plugin.table", Scope::essential,
       "The table has a level that the host knows, and every call.", check_table},
      {"instance.create", Scope::essential, "An instance counts and describes its devices.",
       check_creation},
      {"plugin.names", Scope::plugin, "The names of the backend and its options are allowed ones.",
       check_names},
      {"plugin.levels", Scope::plugin,
       "The entry function gives the highest shared level, or null.", check_levels},
      {"plugin.no_side_effects", Scope::plugin,
       "The entry function has no side effects, and its table is constant.", check_purity},
      {"plugin.exports", Scope::plugin, "The file exports only the entry function.", check_exports},
      {"instance.options", Scope::plugin,
       "A wrong option gives INVALID_ARGUMENT and a reason that starts with its name.",
       check_wrong_options},
      {"plugin.exit", Scope::device, "The process can exit with work in flight.", check_exit},
      {"instance.several", Scope::device, "Several instances can be made and used at once.",
       check_several_instances},
      {"instance.joins_threads", Scope::device, "Destroying an instance joins its threads.",
       check_joining},
      {"device.info", Scope::device, "A device's description is well formed, and lasts.",
       check_info},
      {"device.extensions", Scope::device,
       "get_extension gives whole tables, those that features promise, and null for the unknown.",
       check_extensions}};
}

}  // namespace heddle::conformance
