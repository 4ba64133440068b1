// compiler.h, description.h and kernel.h.
#include <algorithm>
#include <bit>

#include "rules/rules.hpp"

namespace heddle::conformance {
namespace {

void require_42(Probe& probe, const heddle_translate_request& request) {
  probe.require_equal("the result", run_on(probe, probe.load(probe.build(request)), {0}), {42});
}

void check_named_entry(Probe& probe) {
  Source source = probe.source("entry");
  source.entry_point = "second";
  require_42(probe, source.request());
  source.entry_point = "third";
  probe.require(probe.build(source.request()).reply.status != HEDDLE_STATUS_OK,
                "an entry point that the source lacks was accepted");
}

void check_default_entry(Probe& probe) {
  Source source = probe.source("add");
  for (const char* name : {"", "main"}) {
    source.entry_point = name;
    probe.require_status(spell("the entry point '", name, "'"),
                         probe.translate(source.request()).reply);
  }
}

void check_defines(Probe& probe) {
  const Source source = probe.source("defines");
  const heddle_pair defines[] = {{to_abi("FIRST"), to_abi("6")},
                                 {to_abi("SECOND"), to_abi("(3 + 4)")}};
  heddle_translate_request request = source.request();
  request.defines = {defines, 2};
  require_42(probe, request);
}

struct Including {
  const Probe& probe;
  const Source& source;
  std::thread::id caller = std::this_thread::get_id();
};

/// The source includes "outer.h", which includes <inner.h>. Neither is on disk.
heddle_status serve_include(void* context, heddle_string name, heddle_string from,
                            heddle_include_kind kind, const heddle_sink* path,
                            const heddle_sink* content, const heddle_sink* error) {
  const auto write = [](const heddle_sink* sink, std::string_view text) {
    // In two parts, since each write appends.
    sink->write(sink->context, text.data(), 1);
    sink->write(sink->context, text.data() + 1, text.size() - 1);
  };
  const auto& [probe, source, caller] = *static_cast<const Including*>(context);
  probe.require(caller == std::this_thread::get_id(),
                "the includer was called on another thread than the caller's");
  if (view(name) == "outer.h" && kind == HEDDLE_INCLUDE_QUOTED && view(from) == source.name) {
    write(path, "/nowhere/outer.h");
    write(content, "#include <inner.h>\n#define OUTER 6\n");
  } else if (view(name) == "inner.h" && kind == HEDDLE_INCLUDE_ANGLED &&
             view(from) == "/nowhere/outer.h") {
    write(path, "/nowhere/inner.h");
    write(content, "#define INNER 7\n");
  } else {
    write(error, spell("the includer has no '", view(name), "' of kind ", kind, " for '",
                       view(from), "'"));
    return HEDDLE_STATUS_COMPILE_FAILED;
  }
  return HEDDLE_STATUS_OK;
}

void check_includes(Probe& probe) {
  const Source source = probe.source("includes");
  heddle_translate_request request = source.request();
  probe.require_status("a missing include", probe.translate(request).reply,
                       HEDDLE_STATUS_COMPILE_FAILED);
  Including including{probe, source};
  request.includer = {&including, serve_include};
  require_42(probe, request);
}

void check_no_own_files(Probe& probe) {
  probe.require_status("including /dev/null, which the includer refuses,",
                       probe.translate(probe.source("on_disk").request()).reply,
                       HEDDLE_STATUS_COMPILE_FAILED);
}

void check_errors(Probe& probe) {
  Source source = probe.source(probe.language() == "spirv" ? "add" : "broken");
  if (source.language == "spirv") source.text.resize(source.text.size() / 2);
  const Reply reply = probe.translate(source.request()).reply;
  probe.require_status("faulty source", reply, HEDDLE_STATUS_COMPILE_FAILED);
  probe.require(source.language == "spirv" || mentions(reply.reason, source.name + ":5"),
                "the reason does not point at ", source.name, ":5: ", reply.reason);
}

void check_byte_order_mark(Probe& probe) {
  Source source = probe.source("add");
  if (source.language == "spirv") probe.skip("SPIR-V is not text");
  source.text.insert(0, "\xEF\xBB\xBF");
  probe.require_status("source with a byte-order mark", probe.translate(source.request()).reply);
}

void check_unknown_keys(Probe& probe) {
  const Source source = probe.source("add");
  const heddle_pair pair{to_abi("for_another_backend"), to_abi("true")};
  heddle_translate_request request = source.request();
  request.metadata = {&pair, 1};
  require_sums(probe, probe.load(probe.build(request, {.options = {&pair, 1}})));
}

void check_optimisation(Probe& probe) {
  const Translation add = probe.translate(probe.source("add").request());
  probe.require_status("translate", add.reply);
  for (heddle_optimisation level = HEDDLE_OPTIMISE_NONE; level <= HEDDLE_OPTIMISE_SIZE; ++level) {
    const std::uint32_t flags = level == HEDDLE_OPTIMISE_O3 ? HEDDLE_COMPILE_UNCHECKED_BOUNDS : 0;
    const Compilation code = probe.compile(add.module, {.flags = flags, .optimisation = level});
    probe.require_status(spell("level ", level, " with flags ", flags), code.reply);
    require_sums(probe, probe.load(code));
  }
}

void check_constants(Probe& probe) {
  const heddle_constant_value value{.id = 8, .bits = 60};
  const Kernel kernel = probe.kernel("constants", {.constants = &value, .constant_count = 1});
  probe.require_equal("the constants", run_on(probe, kernel, {0, 0}), {5, 60});
}

void require_size(Probe& probe, const Kernel& kernel, const Words& expected) {
  const std::uint32_t* size = kernel.info.workgroup_size;
  probe.require_equal("the workgroup size", Words(size, size + 3), expected);
}

void check_open_block(Probe& probe) {
  const Kernel sized = probe.kernel("open", {.block = {3, 2, 2}});
  require_size(probe, sized, {3, 2, 2});
  probe.require_equal("the count of invocations", run_on(probe, sized, {0}), {12});
  require_size(probe, probe.kernel("open"), {1, 1, 1});
}

void check_contradicting_block(Probe& probe) {
  const Source add = probe.source("add");
  require_size(probe, probe.kernel("add", {.block = {4, 1, 1}}), {4, 1, 1});
  probe.require_status("a block that contradicts the source",
                       probe.build(add.request(), {.block = {8, 1, 1}}).reply,
                       HEDDLE_STATUS_INVALID_ARGUMENT);
  if (add.language != "glsl" && add.language != "spirv") return;
  const heddle_constant_value x{.id = 0, .bits = 2};
  const heddle_compile_request both{.constants = &x, .constant_count = 1, .block = {8, 1, 1}};
  probe.require_status("a block that contradicts a constant",
                       probe.build(probe.source("open").request(), both).reply,
                       HEDDLE_STATUS_INVALID_ARGUMENT);
}

void check_required_subgroups(Probe& probe) {
  const Translation add = probe.translate(probe.source("add").request());
  probe.require_status("translate", add.reply);
  const std::uint32_t offered = probe.info().subgroup_sizes;
  for (const std::uint32_t size : {3U, 4U, 32U, 1024U}) {
    const Compilation code = probe.compile(add.module, {.subgroup_size = size});
    const bool promised = std::has_single_bit(size) && (offered & size) != 0;
    if (!promised && code.reply.status != HEDDLE_STATUS_OK) continue;
    const std::uint32_t given = probe.load(code).info.subgroup_size;
    probe.require(given == size, "a kernel that requires subgroups of ", size, " got ", given);
  }
}

void check_portability(Probe& probe) {
  const Opened opened = probe.open();
  Translation translation;
  Compilation compilation;
  bool same_identity = false;
  {
    Probe other(probe, opened);
    same_identity = view(other.info().identity) == view(probe.info().identity);
    translation = other.translate(other.source("add").request());
    probe.require_status("translate", translation.reply);
    compilation = other.compile(translation.module);
  }
  probe.close(opened);
  probe.require(same_identity, "the identity differs between two instances with the same options");
  require_sums(probe, probe.load(compilation));
  require_sums(probe, probe.load(probe.compile(translation.module)));
}

Translation describe(Probe& probe, std::string_view kernel) {
  Translation translation = probe.translate(probe.source(kernel).request());
  probe.require_status("translate", translation.reply);
  if (!translation.described) probe.skip("the plugin does not reflect the language");
  return translation;
}

void check_bindings(Probe& probe) {
  const std::vector<heddle_binding> bindings = describe(probe, "add").bindings;
  probe.require(bindings.size() == 3 && bindings[2].kind == HEDDLE_BINDING_PUSH_CONSTANTS,
                "two buffers and push constants were described as ", bindings.size(), " bindings");
  for (const std::uint32_t i : {0U, 1U}) {
    const heddle_binding& binding = bindings[i];
    probe.require(binding.kind == HEDDLE_BINDING_STORAGE && binding.set == 0 && binding.number == i,
                  "buffer ", i, " is not storage binding ", i, " of set 0");
    probe.require((binding.access & (i == 0 ? HEDDLE_ACCESS_READ : HEDDLE_ACCESS_WRITE)) != 0,
                  "the access of buffer ", i, " lacks what the kernel does");
  }
  probe.require((bindings[0].access & HEDDLE_ACCESS_WRITE) == 0,
                "a buffer that is declared read-only is described as written");
}

void check_no_parameters(Probe& probe) {
  const bool reflects = probe.translate(probe.source("add").request()).described;
  const Translation idle = probe.translate(probe.source("idle").request());
  probe.require_status("translate", idle.reply);
  probe.require(idle.described || !reflects, "begin was not called");
  probe.require(idle.bindings.empty(), "it has ", idle.bindings.size(), " bindings");
  probe.run(probe.load(probe.compile(idle.module)), {});
}

void check_layout(Probe& probe) {
  const std::vector<std::string> lines = describe(probe, "layout").lines;
  // In the words of `Translation::lines`. Types 6, 7 and 11 are INT32, UINT32 and FLOAT32.
  const char* const expected[] = {"storage 0.1, 0 of 0",
                                  "view 'Idle' '' of 4",
                                  "'idle' at 0: type 6",
                                  "uniform 0.2, 0 of 0",
                                  "view 'Shape' '' of 80",
                                  "'turn' at 0: type 11, 3 rows by 16, 2 columns by 4",
                                  "'weights' at 48: 2 by 16, specialised",
                                  "-'' at 0: type 11",
                                  "storage 0.4, 0 of 2",
                                  "view 'Pair' 'pair' of 4",
                                  "'value' at 0: type 11",
                                  "storage 0.4, 1 of 2",
                                  "view 'Pair' 'pair' of 4",
                                  "'value' at 0: type 11",
                                  "storage 1.0, 0 of 0",
                                  "view 'Items' 'list' of 16",
                                  "'count' at 0: type 7",
                                  "'items' at 16: any number by 16",
                                  "-'' at 0: struct",
                                  "--'place' at 0: type 11, 3 rows by 4",
                                  "--'tag' at 12: type 7",
                                  "view 'Raw' '' of 0",
                                  "'raw' at 0: any number by 4",
                                  "-'' at 0: type 7",
                                  "push constants",
                                  "view 'Push' '' of 16",
                                  "'index' at 0: type 7",
                                  "'scale' at 8: type 11, 2 rows by 4"};
  std::vector<std::string> blocks, constants;
  for (const std::string& line : lines) {
    (line.starts_with("constant") ? constants : blocks).push_back(line);
  }
  for (std::size_t i = 0; i < std::max(blocks.size(), std::size(expected)); ++i) {
    const std::string is = i < blocks.size() ? blocks[i] : "the end";
    const std::string should = i < std::size(expected) ? expected[i] : "the end";
    probe.require(is == should, "part ", i, " of the description is <", is, ">, not <", should,
                  ">");
  }
  for (const char* constant :
       {"constant 3 'room': type 6, 2", "constant 4 'offset': type 6, 4294967295"}) {
    probe.require(std::ranges::count(constants, constant) == 1, "<", constant, "> is missing");
  }
}

bool starts_with_place(std::string_view note) {
  const std::size_t end = note.find(": ");
  const std::size_t colon = note.substr(0, end).find_last_not_of("0123456789");
  return end != note.npos && colon != note.npos && colon + 1 < end && note[colon] == ':';
}

void check_kernel_info(Probe& probe) {
  const Kernel kernel = probe.kernel("reverse");
  const heddle_kernel_info& info = kernel.info;
  require_size(probe, kernel, {8, 1, 1});
  probe.require(info.shared_memory_size >= 32, "32 bytes of shared memory were given as ",
                info.shared_memory_size);
  probe.require((info.subgroup_size == 0) == (probe.info().default_subgroup_size == 0),
                "the kernel and the device disagree on whether there are subgroups");
  probe.require(info.reserved == 0, "the reserved field is not zero");
  for (std::uint64_t i = 0; i < info.plan.count; ++i) {
    const heddle_pair& entry = info.plan.data[i];
    probe.require(is_utf8(view(entry.key)) && is_utf8(view(entry.value)), "the plan is not UTF-8");
    probe.require(view(entry.key) != "note" || starts_with_place(view(entry.value)),
                  "a note does not start with \"file:line: \": ", view(entry.value));
  }
}

}  // namespace

Rules compiler_rules() {
  return {
      {"translate.entry_point", Scope::language, "The function that is named runs.",
       check_named_entry},
      {"translate.default_entry_point", Scope::language,
       "An empty entry point and \"main\" mean main, or the only kernel.", check_default_entry},
      {"translate.defines", Scope::language, "Defines reach the preprocessor.", check_defines},
      {"translate.includes", Scope::language,
       "Includes are read through the includer, with their kind and the including file's name.",
       check_includes},
      {"translate.opens_no_file", Scope::language,
       "A file that the includer refuses is not read from the disk.", check_no_own_files},
      {"translate.errors", Scope::language,
       "Faulty source gives COMPILE_FAILED and a reason with \"name:line\".", check_errors},
      {"translate.byte_order_mark", Scope::language, "Text may start with a byte-order mark.",
       check_byte_order_mark},
      {"description.bindings", Scope::language,
       "Bindings are described in the order of the slots, with all access that the kernel makes.",
       check_bindings},
      {"description.no_parameters", Scope::language,
       "A kernel with no parameters is described too, and runs with no slots.",
       check_no_parameters},
      {"description.layout", Scope::language,
       "Views, fields and constants have their names, types, offsets and strides.", check_layout},
      {"compile.unknown_keys", Scope::device, "Unknown metadata and options are ignored.",
       check_unknown_keys},
      {"compile.optimisation", Scope::device,
       "Every level of optimisation works, and so does UNCHECKED_BOUNDS.", check_optimisation},
      {"compile.constants", Scope::language, "Constants are set by id, or keep their defaults.",
       check_constants},
      {"compile.block", Scope::language, "A block sets the open axes, which are otherwise 1.",
       check_open_block},
      {"compile.wrong_block", Scope::language,
       "A block that contradicts the source or a constant gives INVALID_ARGUMENT.",
       check_contradicting_block},
      {"compile.subgroup_size", Scope::device,
       "A required subgroup size is given exactly, or refused.", check_required_subgroups},
      {"compile.portable_bytes", Scope::device,
       "Modules and code outlive their instance, and work on a device of the same identity.",
       check_portability},
      {"kernel.info", Scope::language, "load gives the kernel's sizes, and a well-formed plan.",
       check_kernel_info}};
}

}  // namespace heddle::conformance
