// base.h: flags, growable structs, arguments and threads.
#include <algorithm>
#include <cstddef>
#include <cstring>

#include "rules/rules.hpp"

namespace heddle::conformance {
namespace {

/// A growable struct as an older or a newer host has it. Where it is shorter, what follows is
/// rubbish, and where it is longer, the new fields are zero.
template <class Struct>
struct Resized {
  Resized(const Struct& given, std::size_t length) : value(given), size(std::uint32_t(length)) {
    std::memset(bytes() + size, rubbish, sizeof value + sizeof added - size);
    std::memcpy(bytes(), &size, sizeof size);
  }
  char* bytes() { return reinterpret_cast<char*>(this); }
  bool kept_to_size() {
    return std::all_of(bytes() + size, bytes() + sizeof value + sizeof added,
                       [](char byte) { return byte == rubbish; });
  }

  static constexpr char rubbish = 0x5A;
  Struct value;
  char added[64] = {};
  std::uint32_t size;
};

template <class Struct>
Resized<Struct> longer(const Struct& value) {
  return {value, sizeof value + 32};
}

Reply try_instance(Probe& probe, const heddle_instance_request& request) {
  heddle_instance* made = nullptr;
  Reply reply = probe.call(
      [&](auto* error) { return probe.plugin().instance->create(&request, &made, error); });
  if (reply.status == HEDDLE_STATUS_OK) probe.plugin().instance->destroy(made);
  return reply;
}

Reply try_buffer(Probe& probe, const heddle_buffer_request& request) {
  Buffer made;
  Reply reply = probe.call([&](auto* error) {
    return probe.plugin().buffer->create(probe.device(), &request, &made.handle, &made.host, error);
  });
  if (reply.status == HEDDLE_STATUS_OK) probe.own(made.handle);
  return reply;
}

void require_unsupported(Probe& probe, std::string_view what, const Reply& reply) {
  probe.require_status(what, reply, HEDDLE_STATUS_UNSUPPORTED);
}

void check_unknown_flags(Probe& probe) {
  heddle_instance_request instance = probe.subject().instance_request();
  instance.flags = unknown_flag;
  require_unsupported(probe, "an instance with an unknown flag", try_instance(probe, instance));
  require_unsupported(probe, "a buffer with an unknown flag",
                      try_buffer(probe, {sizeof(heddle_buffer_request), unknown_flag, 16}));
  Batch& batch = filling(probe, probe.buffer(16), 1);
  batch.flags = unknown_flag;
  require_unsupported(probe, "a batch with an unknown flag", probe.try_submit(batch));

  if (!probe.has_kernel("add")) return;
  const Source source = probe.source("add");
  heddle_translate_request request = source.request();
  require_unsupported(probe, "compile with an unknown flag",
                      probe.build(request, {.flags = unknown_flag}).reply);
  request.flags = unknown_flag;
  require_unsupported(probe, "translate with an unknown flag", probe.translate(request).reply);
}

void check_unknown_kinds(Probe& probe) {
  require_unsupported(probe, "an unknown kind of memory",
                      try_buffer(probe, {sizeof(heddle_buffer_request), 0, 16, 1000}));
  if (!probe.has_kernel("add")) return;
  require_unsupported(probe, "an unknown level of optimisation",
                      probe.build(probe.source("add").request(), {.optimisation = 1000}).reply);
}

/// Makes and runs the kernel `add` with every struct at the size that `resize` gives it. That takes
/// the struct and the least size that holds the fields in use.
template <class Resize>
void use_resized(Probe& probe, Resize resize) {
  const heddle_plugin& table = probe.plugin();
  heddle_instance_request request = probe.subject().instance_request();
  auto host = resize(*request.host, sizeof(heddle_host));
  request.host = &host.value;
  const std::size_t least =
      request.options.count == 0 ? offsetof(heddle_instance_request, options) : sizeof request;
  probe.require_status("an instance", try_instance(probe, resize(request, least).value));
  probe.require_status(
      "a buffer",
      try_buffer(
          probe,
          resize(heddle_buffer_request{.size = 16}, offsetof(heddle_buffer_request, kind)).value));

  auto info = resize(heddle_device_info{}, offsetof(heddle_device_info, features));
  probe.must("describe", [&](auto* error) {
    return table.device->describe(probe.instance(), probe.index(), &info.value, error);
  });
  probe.require(info.kept_to_size(), "describe wrote past struct_size");
  probe.require(view(info.value.name) == view(probe.info().name), "describe gave another name");

  if (!probe.has_kernel("add")) return;
  const Source source = probe.source("add");
  const Translation translation =
      probe.translate(resize(source.request(), offsetof(heddle_translate_request, defines)).value);
  probe.require_status("translate", translation.reply);
  const heddle_bytes module = {translation.module.data(), translation.module.size()};
  const auto compile =
      resize(heddle_compile_request{.module = module}, offsetof(heddle_compile_request, constants));
  Sink& sink = probe.subject().new_sink();
  probe.must("compile", [&](auto* error) {
    return table.compiler->compile(probe.device(), &compile.value, &sink.abi, error);
  });
  const std::string code = sink.close();

  Kernel add;
  auto loaded = resize(heddle_kernel_info{}, offsetof(heddle_kernel_info, plan));
  probe.must("load", [&](auto* error) {
    return table.kernel->load(probe.device(), {code.data(), code.size()}, &add.handle,
                              &loaded.value, error);
  });
  probe.own(add.handle);
  probe.require(loaded.kept_to_size(), "load wrote past struct_size");

  const Buffer from = probe.buffer(16), to = probe.buffer(16), copied = probe.buffer(16);
  Batch& batch = probe.batch();
  const auto fill = resize(batch.fill(from, 0, 16, 3), offsetof(heddle_fill, reserved));
  const auto dispatch = resize(batch.dispatch(add, {from.whole(), to.whole()}, {4, 2}),
                               offsetof(heddle_dispatch, dynamic_shared_memory_size));
  const auto copy = resize(batch.copy(to, 0, copied, 0, 16), sizeof(heddle_copy));
  batch.commands = {&fill.value.command, &dispatch.value.command, &copy.value.command};
  const auto submit = [&](auto* queue, heddle_batch given, auto* ticket, auto* error) {
    const auto resized = resize(given, sizeof given);
    return table.queue->submit(queue, &resized.value, ticket, error);
  };
  probe.require_status("submit", probe.try_submit(batch, nullptr, submit));
  probe.finish(batch);
  probe.require_equal("the sums", probe.download(copied), Words(4, 5));
}

void check_longer_structs(Probe& probe) {
  use_resized(probe, [](const auto& value, std::size_t) { return longer(value); });
}

void check_shorter_structs(Probe& probe) {
  use_resized(probe, [](const auto& value, std::size_t least) { return Resized(value, least); });
}

/// Lends strings that are followed by rubbish in place of a terminator.
class Lender {
 public:
  heddle_string lend(std::string_view text) {
    return {texts_.emplace_back(spell(text, "?rubbish?")).data(), text.size()};
  }
  void take_back() {
    for (std::string& text : texts_) std::ranges::fill(text, '?');
  }

 private:
  std::list<std::string> texts_;
};

void check_unterminated_strings(Probe& probe) {
  const bool has_macros = probe.has_kernel("defines");
  const Source source = probe.source(has_macros ? "defines" : "add");
  Lender lender;
  const heddle_pair defines[] = {{lender.lend("FIRST"), lender.lend("6")},
                                 {lender.lend("SECOND"), lender.lend("7")}};
  heddle_translate_request request = source.request();
  for (heddle_string* text : {&request.language, &request.source_name, &request.entry_point}) {
    *text = lender.lend(view(*text));
  }
  request.source.data = lender.lend(source.text).data;
  if (has_macros) request.defines = {defines, 2};
  const Translation translation = probe.translate(request);
  probe.require_status("translate", translation.reply);
  lender.take_back();
  const Kernel kernel = probe.load(probe.compile(translation.module));
  if (!has_macros) return require_sums(probe, kernel);
  probe.require_equal("the result", run_on(probe, kernel, {0}), {42});
}

void check_lent_options(Probe& probe) {
  if (probe.plan().options.empty()) probe.skip("no backend option was given");
  Lender lender;
  std::vector<heddle_pair> options;
  for (const BackendOption& option : probe.plan().options) {
    options.push_back({lender.lend(option.key), lender.lend(option.value)});
  }
  heddle_instance_request request = probe.subject().instance_request();
  request.options.data = options.data();
  const heddle_plugin& table = probe.plugin();
  Opened opened;
  probe.must("creating an instance", [&](auto* error) {
    return table.instance->create(&request, &opened.instance, error);
  });
  lender.take_back();
  probe.must("open, once the options had gone,", [&](auto* error) {
    return table.device->open(opened.instance, probe.index(), &opened.device, error);
  });
  {
    Probe other(probe, opened);
    probe.require(view(other.info().name) == view(probe.info().name) &&
                      view(other.info().identity) == view(probe.info().identity),
                  "the device's name or identity changed once the options had gone");
    if (other.has_kernel("add")) require_sums(other, other.kernel("add", {}));
  }
  probe.close(opened);
}

void check_threads(Probe& probe) {
  const Kernel shared = probe.kernel("add");
  const Opened opened = {probe.instance(), probe.device()};
  std::vector<std::thread> threads;
  for (int i = 0; i < 3; ++i) {
    threads.emplace_back([&] {
      Probe own(probe, opened);
      require_sums(own, own.kernel("add", {}));
      for (int round = 0; round < 10; ++round) require_sums(own, shared);
    });
  }
  for (std::thread& thread : threads) thread.join();
}

}  // namespace

Rules convention_rules() {
  return {
      {"abi.unknown_flags", Scope::device,
       "A request with an unknown flag fails with UNSUPPORTED and a reason.", check_unknown_flags},
      {"abi.unknown_kinds", Scope::device,
       "A request with an unknown kind or level fails with UNSUPPORTED and a reason.",
       check_unknown_kinds},
      {"abi.longer_structs", Scope::device, "A newer host's longer structs are accepted.",
       check_longer_structs},
      {"abi.shorter_structs", Scope::device,
       "A struct's missing fields are read as zero, and are not written.", check_shorter_structs},
      {"abi.strings", Scope::language, "Strings and source need no terminator.",
       check_unterminated_strings},
      {"abi.lent_options", Scope::device,
       "An instance's options have no terminator, and are valid during the call only.",
       check_lent_options},
      {"abi.threads", Scope::device,
       "Several threads can compile, make buffers and queues, and run one kernel at once.",
       check_threads}};
}

}  // namespace heddle::conformance
