// The extensions for host memory, timestamps, indirect dispatch and native kernels.
#include <algorithm>
#include <cstring>
#include <ctime>

#include <sys/mman.h>

#include <heddle/abi/extensions/host_memory.h>
#include <heddle/abi/extensions/native_kernels.h>
#include <heddle/abi/extensions/timestamps.h>

#include "rules/rules.hpp"

namespace heddle::conformance {
namespace {

/// A multiple of every page size, and of what drivers ask of imported memory.
constexpr std::size_t mapping_size = 1 << 16;

/// Filled with 0, 1, 2 and so on. A failure ends the process, so only a pass need unmap it.
std::uint32_t* map_words(Probe& probe) {
  void* memory =
      mmap(nullptr, mapping_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  probe.require(memory != MAP_FAILED, "the suite is out of memory");
  std::memcpy(memory, count_from(0, mapping_size / 4).data(), mapping_size);
  return static_cast<std::uint32_t*>(memory);
}

void check_import(Probe& probe) {
  const auto* calls =
      static_cast<const heddle_host_memory_calls*>(probe.need_extension(HEDDLE_HOST_MEMORY_NAME));
  const Kernel add = probe.kernel("add");
  const bool takes_any = probe.has(HEDDLE_FEATURE_HOST_MEMORY);
  const std::size_t first = takes_any ? aligned_words(probe) : 0;
  const std::uint64_t size = takes_any ? 16 : mapping_size;
  const auto import = [&](std::uint32_t* memory, std::uint32_t flags, Buffer& made) {
    const heddle_import_request request{sizeof request, flags, memory + first, size};
    made.size = size;
    return probe.call([&](auto* error) {
      return calls->import_memory(probe.device(), &request, &made.handle, error);
    });
  };
  std::uint32_t *constant = map_words(probe), *changing = map_words(probe);
  mprotect(constant, mapping_size, PROT_READ);
  Buffer source, target;
  probe.require_status("an unknown flag", import(changing, unknown_flag, target),
                       HEDDLE_STATUS_UNSUPPORTED);
  Reply reply = import(changing, 0, target);
  if (reply.status == HEDDLE_STATUS_UNSUPPORTED && !takes_any) {
    probe.skip("the device cannot use an ordinary mapping: " + reply.reason);
  }
  probe.require_status("importing memory", reply);
  reply = import(constant, HEDDLE_IMPORT_READ_ONLY, source);
  if (reply.status == HEDDLE_STATUS_UNSUPPORTED && !takes_any) {
    reply = import(changing, HEDDLE_IMPORT_READ_ONLY, source);
  }
  probe.require_status("importing read-only memory", reply);

  probe.run(add, {source.whole(), target.whole()}, {4, 100});
  Words expected = count_from(0, mapping_size / 4);
  for (std::size_t i = 0; i < 4; ++i) expected[first + i] += 100;
  const auto seen = [&] { return Words(changing, changing + expected.size()); };
  probe.require_equal("the imported memory", seen(), expected);
  probe.plugin().buffer->destroy(source.handle);
  probe.plugin().buffer->destroy(target.handle);
  probe.require_equal("the memory of a destroyed buffer", seen(), expected);
  munmap(constant, mapping_size);
  munmap(changing, mapping_size);
}

std::uint64_t monotonic_ns() {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  return std::uint64_t(now.tv_sec) * 1'000'000'000 + std::uint64_t(now.tv_nsec);
}

void check_timestamps(Probe& probe) {
  const auto* calls =
      static_cast<const heddle_timestamps_calls*>(probe.need_extension(HEDDLE_TIMESTAMPS_NAME));
  const Buffer filled = probe.buffer(16);
  Batch& batch = slow_batch(probe, 2);
  batch.fill(filled, 0, 16, 7);
  std::vector<heddle_interval> intervals(3, {UINT64_MAX, 1}), at_completion;
  batch.then = [&] { at_completion = intervals; };
  const auto submit = [&](auto* queue, heddle_batch given, auto* ticket, auto* error) {
    return calls->submit_timed(queue, &given, intervals.data(), ticket, error);
  };
  const std::uint64_t start = monotonic_ns();
  probe.require_status("submit_timed", probe.try_submit(batch, nullptr, submit));
  probe.finish(batch);
  const std::uint64_t end = monotonic_ns();
  probe.require_equal("what a timed batch filled", probe.download(filled), Words(4, 7));

  // A device's clock is placed on the host's only roughly, and runs at a slightly different rate.
  constexpr std::uint64_t misplacement = 1'000'000'000;
  std::uint64_t total = 0;
  for (const auto [begin_ns, end_ns] : at_completion) {
    probe.require(begin_ns <= end_ns, "an interval was not written, or ends before it begins");
    probe.require(end_ns == 0 || (begin_ns + misplacement > start && end_ns < end + misplacement),
                  "an interval is not on the scale of CLOCK_MONOTONIC");
    total += end_ns - begin_ns;
  }
  probe.require(total <= (end - start) + (end - start) / 10, "the commands took ", total,
                " ns of a batch that took ", end - start);
}

/// Cancels the batch that `submit` queues, which would write its target. False if it got to run.
bool cancel_in_time(Probe& probe, const std::function<Batch&(const Buffer& target)>& submit) {
  for (const std::uint32_t delay : {4U, 32U}) {
    const Buffer target = probe.upload(Words(4));
    probe.submit(slow_batch(probe, delay));
    Batch& batch = submit(target);
    probe.cancel(batch);
    probe.wait(batch);
    if (batch.statuses[0] == HEDDLE_STATUS_CANCELLED && probe.download(target)[0] == 0) return true;
  }
  return false;
}

void check_untimed(Probe& probe) {
  const auto* calls =
      static_cast<const heddle_timestamps_calls*>(probe.need_extension(HEDDLE_TIMESTAMPS_NAME));
  heddle_interval interval{};
  const bool cancelled = cancel_in_time(probe, [&](const Buffer& target) -> Batch& {
    Batch& batch = filling(probe, target, 1);
    interval = {1, 2};
    const auto submit = [&](auto* queue, heddle_batch given, auto* ticket, auto* error) {
      return calls->submit_timed(queue, &given, &interval, ticket, error);
    };
    probe.require_status("submit_timed", probe.try_submit(batch, nullptr, submit));
    return batch;
  });
  if (!cancelled) probe.skip("the device runs a batch that was cancelled");
  probe.require(interval.begin_ns == 0 && interval.end_ns == 0,
                "a command that did not run has the interval ", interval.begin_ns, " to ",
                interval.end_ns);
}

struct IndirectRun {
  Reply reply;
  Words used, ids;
};

/// An earlier command of the batch writes the counts. There is room for the ids of six workgroups.
IndirectRun run_indirectly(Probe& probe, const Words& counts, heddle_memory_kind kind) {
  probe.need_extension(HEDDLE_INDIRECT_DISPATCH_NAME);
  const Kernel kernel = probe.kernel("ids");
  const Buffer ids = probe.upload(Words(expected_ids({6, 1, 1}, 0, 6).size()));
  const Buffer held = probe.buffer(16, kind);
  IndirectRun run{.used = Words(3, 77)};
  Batch& batch = probe.batch();
  batch.copy(probe.upload(counts), 0, held, 4, 12);
  batch.dispatch(kernel, {ids.whole()}, {0, 6}, {9, 9, 9}).first_group[0] = 1;
  batch.make_indirect(held, 4).used_counts = run.used.data();
  batch.fill(held, 0, 16, 1);
  probe.submit(batch);
  probe.wait(batch);
  run.reply = {batch.statuses[1], batch.reason};
  run.ids = probe.download(ids);
  return run;
}

void check_indirect_counts(Probe& probe) {
  for (const heddle_memory_kind kind : memory_kinds) {
    const IndirectRun run = run_indirectly(probe, {3, 1, 2}, kind);
    probe.require_status("an indirect dispatch", run.reply);
    probe.require_equal("the ids", run.ids, expected_ids({3, 1, 2}, 0, 6));
    probe.require_equal("used_counts", run.used, {3, 1, 2});
  }
}

void check_indirect_once(Probe& probe) {
  probe.need_extension(HEDDLE_INDIRECT_DISPATCH_NAME);
  Words words(64, 1);
  words[0] = 2;
  const Buffer data = probe.upload(words);
  Batch& batch = probe.batch();
  batch.dispatch(probe.kernel("add"), {data.whole(), data.whole()}, {64, 5});
  batch.make_indirect(data, 0);
  probe.run(batch);
  for (std::size_t i = 0; i < 8; ++i) words[i] += 5;
  probe.require_equal("what two workgroups wrote", probe.download(data), words);
}

void check_indirect_unread(Probe& probe) {
  probe.need_extension(HEDDLE_INDIRECT_DISPATCH_NAME);
  const Kernel add = probe.kernel("add");
  const Buffer counts = probe.upload({1, 1, 1});
  Words used(3);
  const bool cancelled = cancel_in_time(probe, [&](const Buffer& target) -> Batch& {
    Batch& batch = probe.batch();
    batch.dispatch(add, {target.whole(), target.whole()}, {4, 1});
    std::ranges::fill(used, 77);
    batch.make_indirect(counts, 0).used_counts = used.data();
    probe.submit(batch);
    return batch;
  });
  if (!cancelled) probe.skip("the device runs a batch that was cancelled");
  // It may have been stopped between reading its counts and running.
  if (used != Words(3, 1)) probe.require_equal("used_counts", used, {0, 0, 0});
}

void check_indirect_zero(Probe& probe) {
  const IndirectRun run = run_indirectly(probe, {2, UINT32_MAX, 0}, HEDDLE_MEMORY_DEVICE);
  probe.require_status("a count of 0", run.reply);
  probe.require_equal("the ids", run.ids, Words(run.ids.size()));
}

void check_indirect_limit(Probe& probe) {
  probe.need_extension(HEDDLE_INDIRECT_DISPATCH_NAME);
  const heddle_device_info info = probe.info();
  const std::uint32_t* limit = std::ranges::min_element(info.max_group_count);
  if (*limit == UINT32_MAX) probe.skip("no count is above the device's limit");
  Words counts(3, 1);
  counts[std::size_t(limit - info.max_group_count)] = *limit + 1;
  const IndirectRun run = run_indirectly(probe, counts, HEDDLE_MEMORY_DEVICE);
  probe.require_status("too many groups", run.reply, HEDDLE_STATUS_LIMIT_EXCEEDED);
  probe.require(
      mentions(run.reply.reason, spell(*limit + 1)) && mentions(run.reply.reason, spell(*limit)),
      "the reason lacks the count or the limit: ", run.reply.reason);
  probe.require_equal("the ids", run.ids, Words(run.ids.size()));
}

using NativeBody = std::function<heddle_status(const heddle_native_call&, const heddle_sink*)>;

/// In place of the kernel `add`. `body` must outlive the kernel's dispatches.
Kernel load_native(Probe& probe, NativeBody& body) {
  const auto* calls = static_cast<const heddle_native_kernels_calls*>(
      probe.need_extension(HEDDLE_NATIVE_KERNELS_NAME));
  const Translation add = probe.translate(probe.source("add").request());
  probe.require_status("translate", add.reply);
  const heddle_compile_request request{sizeof request, 0, {add.module.data(), add.module.size()}};
  const auto run = [](void* context, const heddle_native_call* call, const heddle_sink* error) {
    return (*static_cast<NativeBody*>(context))(*call, error);
  };
  Kernel made{.info = {.struct_size = sizeof(heddle_kernel_info)}};
  probe.must("loading a native kernel", [&](auto* error) {
    return calls->load(probe.device(), &request, {&body, run}, &made.handle, &made.info, error);
  });
  probe.own(made.handle);
  return made;
}

void check_native_calls(Probe& probe) {
  NativeBody body = [&](const heddle_native_call& call, const heddle_sink*) {
    const auto [x, y, z] = call.first_group;
    probe.require_equal("a call's grid", Words(call.grid, call.grid + 3), {50, 3, 2});
    probe.require(call.group_count > 0 && x + call.group_count <= 50 && y < 3 && z < 2,
                  "a call's workgroups are not a run along x inside the grid");
    probe.require(call.slots[0].size == 0 && !call.slots[0].data && call.slots[1].size == 1200,
                  "a call's slots are not the dispatch's");
    Words pushed(2);
    probe.require(call.push_constants.size >= 8, "a call lacks the push constants");
    std::memcpy(pushed.data(), call.push_constants.data, 8);
    auto* row = static_cast<std::uint32_t*>(call.slots[1].data) + std::size_t{50} * (z * 3 + y);
    for (std::uint32_t i = x; i < x + call.group_count; ++i) std::atomic_ref(row[i]) += pushed[1];
    return HEDDLE_STATUS_OK;
  };
  const Kernel kernel = load_native(probe, body);
  probe.require(kernel.info.workgroup_size[0] == 4, "the workgroup size is not the source's");
  const Buffer visits = probe.upload(Words(300));
  probe.run(kernel, {{}, visits.whole()}, {0, 7}, {50, 3, 2});
  probe.require_equal("7 for each visit", probe.download(visits), Words(300, 7));
}

void check_native_failure(Probe& probe) {
  NativeBody body = [](const heddle_native_call&, const heddle_sink* error) {
    error->write(error->context, "no room", 7);
    return HEDDLE_STATUS_OUT_OF_MEMORY;
  };
  Batch& batch = probe.batch();
  batch.dispatch(load_native(probe, body), {{}, {}}, {0, 0}, {8, 1, 1});
  probe.submit(batch);
  probe.wait(batch);
  probe.require_status("the dispatch", {batch.statuses[0]}, HEDDLE_STATUS_OUT_OF_MEMORY);
  probe.require(mentions(batch.reason, "no room"), "the reason became: ", batch.reason);
}

void check_native_stop(Probe& probe) {
  std::atomic<bool> began = false;
  NativeBody body = [&](const heddle_native_call& call, const heddle_sink*) {
    began = true;
    const auto told = [&] { return __atomic_load_n(call.stop, __ATOMIC_ACQUIRE) != 0; };
    probe.require(comes_true(probe, told), "a cancelled function was not told to stop");
    return HEDDLE_STATUS_OK;
  };
  const Kernel kernel = load_native(probe, body);
  probe.need(HEDDLE_FEATURE_STOP_RUNNING, "STOP_RUNNING");
  Batch& batch = probe.batch();
  batch.dispatch(kernel, {{}, {}}, {0, 0});
  probe.submit(batch);
  probe.require(comes_true(probe, [&] { return began.load(); }), "the function was not called");
  probe.cancel(batch);
  probe.wait(batch);
  probe.require_status("the dispatch", {batch.statuses[0]}, HEDDLE_STATUS_CANCELLED);
}

}  // namespace

Rules extension_rules() {
  return {
      {"host_memory.import", Scope::device,
       "Kernels work in imported memory, which is left alone outside the range and afterwards.",
       check_import},
      {"timestamps.intervals", Scope::device,
       "Each command has its interval on CLOCK_MONOTONIC before the callback.", check_timestamps},
      {"timestamps.not_run", Scope::device, "A command that did not run has an interval of zeros.",
       check_untimed},
      {"indirect_dispatch.counts", Scope::device,
       "The grid is read from any kind of memory when the command's turn comes.",
       check_indirect_counts},
      {"indirect_dispatch.read_once", Scope::device,
       "The kernel may write its own counts, and used_counts may be null.", check_indirect_once},
      {"indirect_dispatch.not_run", Scope::device, "used_counts is zeros if no counts were read.",
       check_indirect_unread},
      {"indirect_dispatch.zero", Scope::device, "A count of 0 runs nothing and succeeds.",
       check_indirect_zero},
      {"indirect_dispatch.limit", Scope::device,
       "A count above the limit runs nothing, and gives LIMIT_EXCEEDED with both numbers.",
       check_indirect_limit},
      {"native_kernels.calls", Scope::device,
       "The function covers each workgroup once, with the dispatch's arguments.",
       check_native_calls},
      {"native_kernels.failure", Scope::device, "The function's failure is the command's.",
       check_native_failure},
      {"native_kernels.stop", Scope::device, "cancel tells the function to stop.",
       check_native_stop}};
}

}  // namespace heddle::conformance
