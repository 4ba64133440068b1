// queue.h. A probe itself holds every callback to its count of statuses, to coming once, and to
// coming outside `submit` and `cancel`.
#include <algorithm>

#include "rules/rules.hpp"

namespace heddle::conformance {
namespace {

void check_tickets(Probe& probe) {
  const Buffer buffer = probe.buffer(16);
  heddle_ticket last = 0;
  for (std::uint32_t i = 0; i < 6; ++i) {
    Batch& batch = filling(probe, buffer, i);
    probe.submit(batch);
    probe.require(batch.ticket > last, "ticket ", batch.ticket, " came after ", last);
    last = batch.ticket;
    if (i % 2 == 1) probe.finish(batch);
  }
}

void check_order_of_transfers(Probe& probe) {
  const Buffer a = probe.upload(count_from(1, 4096)), b = probe.buffer(a.size);
  Batch &first = slow_batch(probe, 1), &second = probe.batch();
  first.copy(a, 0, b, 0, a.size);
  first.fill(a, 0, a.size, 0);
  probe.submit(first);
  second.copy(b, 0, a, 0, a.size);
  second.fill(b, 0, b.size, 0);
  probe.run(second);
  probe.require_equal("the end of a chain of copies", probe.download(a), count_from(1, 4096));
}

void check_order(Probe& probe) {
  check_order_of_transfers(probe);
  if (!probe.has_kernel("add")) return;
  constexpr std::uint32_t count = 4096, rounds = 12;
  const Kernel add = probe.kernel("add");
  const Buffer a = probe.buffer(count * 4UL), b = probe.buffer(a.size), c = probe.buffer(a.size);
  Batch* batch = &filling(probe, a, 1);
  for (std::uint32_t round = 0; round < rounds; ++round) {
    batch->dispatch(add, {a.whole(), b.whole()}, {count, 1}, {count / 4, 1, 1});
    batch->fill(a, 0, a.size, 0);
    batch->dispatch(add, {b.whole(), c.whole()}, {count, 2}, {count / 4, 1, 1});
    if (round % 3 == 0) {
      probe.submit(*batch);
      batch = &probe.batch();
    }
    batch->copy(c, 0, a, 0, a.size);
  }
  probe.run(*batch);
  probe.require_equal("the end of a chain", probe.download(a), Words(count, 1 + 3 * rounds));
}

void check_callbacks(Probe& probe) {
  const Buffer buffer = probe.buffer(16);
  std::vector<Batch*> batches = {&slow_batch(probe, 2)};
  for (std::uint32_t i = 0; i < 40; ++i) batches.push_back(&filling(probe, buffer, i));
  for (std::size_t i = 1; i < batches.size(); ++i) {
    batches[i]->then = [&probe, earlier = batches[i - 1]] {
      probe.require(earlier->completed, "a callback began before the one before it had ended");
    };
  }
  for (Batch* batch : batches) probe.submit(*batch);
  probe.finish(*batches.back());
  for (Batch* batch : batches) probe.finish(*batch);
}

void check_completed_memory(Probe& probe) {
  const Buffer target = probe.buffer(1 << 20, HEDDLE_MEMORY_READBACK);
  auto* last = static_cast<std::uint32_t*>(target.host) + target.size / 4 - 1;
  *last = 0;
  Batch& batch = filling(probe, target, 9);
  batch.then = [&] { probe.require(*last == 9, "the callback came before the batch's writes"); };
  probe.run(batch);
}

void check_calls_in_callback(Probe& probe) {
  const Buffer own = probe.buffer(16), other = probe.buffer(16);
  heddle_queue* other_queue = probe.new_queue();
  Batch &first = slow_batch(probe, 4), &on_own = filling(probe, own, 1);
  Batch& on_other = filling(probe, other, 2);
  std::atomic<bool> submitted = false;
  first.then = [&] {
    probe.submit(on_other, other_queue);
    // A queue takes one `submit` at a time.
    if (!submitted) return;
    probe.submit(on_own);
    probe.cancel(on_own);
  };
  probe.submit(first);
  submitted = true;
  probe.finish(first);
  probe.finish(on_other);
  if (on_own.queue != nullptr) probe.wait(on_own);
}

void check_destruction_in_callback(Probe& probe) {
  const Kernel add = probe.kernel("add");
  const Buffer data = probe.upload(Words(4));
  Batch& batch = probe.batch();
  batch.dispatch(add, {data.whole(), data.whole()}, {4, 1});
  probe.disown(add, data);
  batch.then = [&] {
    probe.plugin().kernel->destroy(add.handle);
    probe.plugin().buffer->destroy(data.handle);
  };
  probe.run(batch);
  require_sums(probe, probe.kernel("add"));
}

void check_early_destruction(Probe& probe) {
  heddle_queue* queue = probe.new_queue();
  Batch& batch = filling(probe, probe.buffer(16), 1);
  std::atomic<bool> destroying = false;
  batch.then = [&] {
    comes_true(probe, [&] { return destroying.load(); });
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  };
  probe.submit(batch, queue);
  probe.require(comes_true(probe, [&] { return batch.called.load(); }), "no callback came");
  probe.disown(queue);
  destroying = true;
  probe.plugin().queue->destroy(queue);
  probe.require(comes_true(probe, [&] { return batch.completed.load(); }),
                "the callback was not let return");
  probe.run(filling(probe, probe.buffer(16), 2));
}

void check_copying(Probe& probe) {
  const Buffer from = probe.buffer(16), to = probe.upload(Words(4)), copied = probe.buffer(16);
  Batch& batch = filling(probe, from, 3);
  if (probe.has_kernel("add")) {
    batch.dispatch(probe.kernel("add"), {from.whole(), to.whole()}, {4, 2});
  } else {
    batch.fill(to, 0, 16, 5);
  }
  batch.copy(to, 0, copied, 0, 16);
  probe.submit(slow_batch(probe, 4));
  probe.submit(batch);
  batch.erase_commands();
  probe.finish(batch);
  probe.require_equal("the sums", probe.download(copied), Words(4, 5));
}

void check_progress(Probe& probe) {
  Batch& batch = filling(probe, probe.buffer(24), 1);
  probe.submit(batch);
  probe.require(comes_true(probe, [&] { return batch.completed.load(); }),
                "a batch that nobody waited for did not complete");
  probe.finish(batch);
}

void check_timeouts(Probe& probe) {
  // Any one batch may have ended by the time that this thread asks, so they grow until one has not.
  for (std::uint32_t commands = 2;; commands *= 2) {
    Batch& batch = slow_batch(probe, commands);
    const Clock::time_point start = Clock::now();
    probe.submit(batch);
    if (!probe.wait(batch, 0) && !probe.wait(batch, 1000)) {
      // The longest timeout that is not forever must not overflow.
      probe.require(probe.wait(batch, HEDDLE_WAIT_FOREVER - 1), "a wait of centuries timed out");
      probe.require(probe.wait(batch, 0), "a completed ticket timed out");
      return;
    }
    probe.require(commands < 32 || Clock::now() - start < std::chrono::milliseconds(500),
                  "submit, or a wait with a short timeout, waited for a long batch to end");
  }
}

void check_waiters(Probe& probe) {
  Batch& batch = slow_batch(probe, 2);
  // It lingers, so that a wait that does not outlast the callback shows.
  batch.then = [] { std::this_thread::sleep_for(std::chrono::milliseconds(5)); };
  probe.submit(batch);
  std::thread polling([&] {
    while (!probe.wait(batch, 1'000'000)) continue;
  });
  std::thread waiting([&] { probe.wait(batch); });
  probe.wait(batch);
  polling.join();
  waiting.join();
}

void check_refusal(Probe& probe) {
  const Buffer buffer = probe.upload({1});
  Batch& batch = filling(probe, buffer, 2);
  batch.fill(buffer, 0, 4, 3).command.kind = 1000;
  probe.require_status("an unknown command", probe.try_submit(batch), HEDDLE_STATUS_UNSUPPORTED);
  probe.require_equal("what a refused batch would have filled", probe.download(buffer), {1});
}

void check_cancelling(Probe& probe) {
  const Buffer words = probe.upload(Words(3));
  Batch &before = slow_batch(probe, 4), &victim = probe.batch(), &after = probe.batch();
  before.fill(words, 0, 4, 1);
  victim.fill(words, 4, 4, 2);
  after.fill(words, 8, 4, 3);
  for (Batch* batch : {&before, &victim, &after}) probe.submit(*batch);
  probe.cancel(victim);
  probe.finish(before);
  probe.finish(after);
  probe.wait(victim);
  const Words found = probe.download(words);
  const bool stopped = victim.statuses[0] == HEDDLE_STATUS_CANCELLED;
  if (!stopped) probe.finish(victim);
  probe.require_equal("the fills", found, {1, stopped ? found[1] : 2, 3});

  Batch& later = slow_batch(probe, 2);
  probe.submit(later);
  probe.cancel(after);
  probe.finish(later);
}

void check_stopping(Probe& probe) {
  probe.need(HEDDLE_FEATURE_STOP_RUNNING, "STOP_RUNNING");
  Batch& batch = start_endless_batch(probe);
  probe.cancel(batch);
  probe.require(comes_true(probe, [&] { return batch.completed.load(); }),
                "a cancelled kernel went on running");
  probe.require_status("the cancelled dispatch", {batch.statuses[0]}, HEDDLE_STATUS_CANCELLED);
  require_sums(probe, probe.kernel("add"));
}

/// Only a device that can stop a kernel can be given one that never ends.
void check_independence(Probe& probe) {
  probe.need(HEDDLE_FEATURE_STOP_RUNNING, "STOP_RUNNING");
  heddle_queue* other_queue = probe.new_queue();
  Batch& other = filling(probe, probe.buffer(16), 1);
  Batch& endless = start_endless_batch(probe);
  probe.submit(other, other_queue);
  probe.require(comes_true(probe, [&] { return other.completed.load(); }),
                "a fill waited for another queue's kernel");
  probe.cancel(endless);
  probe.finish(other);
}

void check_several_queues(Probe& probe) {
  constexpr std::uint32_t queues = 20;
  const Kernel add = probe.kernel("add");
  Buffer from = probe.upload(Words(4)), to = probe.buffer(16);
  for (std::uint32_t i = 0; i < queues; ++i) {
    Batch& batch = probe.batch();
    batch.dispatch(add, {from.whole(), to.whole()}, {4, 1});
    probe.run(batch, probe.new_queue());
    std::swap(from, to);
  }
  probe.require_equal("the sums", probe.download(from), Words(4, queues));
}

}  // namespace

Rules queue_rules() {
  return {
      {"queue.tickets", Scope::device, "Tickets start above 0 and rise.", check_tickets},
      {"queue.order", Scope::device, "Each command sees the writes of all before it.", check_order},
      {"queue.callbacks", Scope::device,
       "Callbacks come once, one at a time, in order, and never inside submit.", check_callbacks},
      {"queue.callback_after_writes", Scope::device, "A callback sees all that its batch wrote.",
       check_completed_memory},
      {"queue.calls_in_callback", Scope::device, "A callback may submit and cancel.",
       check_calls_in_callback},
      {"queue.destroy_in_callback", Scope::device, "A callback may destroy buffers and kernels.",
       check_destruction_in_callback},
      {"queue.early_destroy", Scope::device,
       "A queue can be destroyed while its last callback is still returning.",
       check_early_destruction},
      {"queue.copies_batch", Scope::device, "submit copies what it needs of a batch.",
       check_copying},
      {"queue.progress", Scope::device, "A batch completes with no further call.", check_progress},
      {"queue.timeouts", Scope::device,
       "submit does not wait, and wait gives TIMEOUT while the work goes on.", check_timeouts},
      {"queue.waiters", Scope::device,
       "Any threads may wait, and each gets OK once the callback has returned.", check_waiters},
      {"queue.refusal", Scope::device,
       "An unknown command gives UNSUPPORTED, and then nothing runs and no callback comes.",
       check_refusal},
      {"queue.cancel", Scope::device, "cancel affects only its batch, and not once it is complete.",
       check_cancelling},
      {"queue.stop_running", Scope::device, "cancel stops a kernel that is running.",
       check_stopping},
      {"queue.independent", Scope::device, "A queue does not wait for another.",
       check_independence},
      {"queue.several", Scope::device,
       "A kernel runs on any of many queues, which see each other's completed writes.",
       check_several_queues}};
}

}  // namespace heddle::conformance
