// A probe's verdicts, devices, buffers and queues.
#include <algorithm>
#include <cstdio>
#include <cstring>
#include <numeric>

#include "subject.hpp"

namespace heddle::conformance {
namespace {

/// The call that this thread is in, if a callback may not run there.
thread_local const char* forbidding_call = nullptr;

}  // namespace

std::string spell_real(double number) {
  char text[32];
  std::snprintf(text, sizeof text, "%.9g", number);
  return text;
}

std::string status_name(heddle_status status) {
  constexpr const char* names[] = {"OK",          "INVALID_ARGUMENT", "COMPILE_FAILED",
                                   "UNSUPPORTED", "LIMIT_EXCEEDED",   "OUT_OF_MEMORY",
                                   "TIMEOUT",     "CANCELLED",        "KERNEL_FAILED",
                                   "DEVICE_LOST", "INTERNAL"};
  return status < std::size(names) ? names[status] : spell("status ", status);
}

bool is_utf8(std::string_view text) {
  int owed = 0;
  for (const char letter : text) {
    const auto byte = static_cast<unsigned char>(letter);
    if (((byte & 0xC0) == 0x80) != (owed > 0) || byte > 0xF4 || (byte & 0xFE) == 0xC0) return false;
    owed = owed > 0 ? owed - 1 : (byte >= 0xC0) + (byte >= 0xE0) + (byte >= 0xF0);
  }
  return owed == 0;
}

Words count_from(std::uint32_t first, std::size_t count) {
  Words words(count);
  std::iota(words.begin(), words.end(), first);
  return words;
}

void Probe::Tracked::complete(void* context, const heddle_status* statuses, std::uint64_t given,
                              heddle_string reason) {
  auto& [probe, batch, count, refused] = *static_cast<Tracked*>(context);
  if (forbidding_call != nullptr) probe.fail(spell("a callback ran inside ", forbidding_call));
  probe.require(!refused, "the callback of a refused batch was called");
  probe.require(!batch.called.exchange(true), "a batch's callback was called twice");
  probe.require(given == count, "a callback got ", given, " statuses for ", count, " commands");
  batch.statuses.assign(statuses, statuses + count);
  batch.reason = view(reason);
  if (std::ranges::any_of(batch.statuses, [](heddle_status status) { return status != 0; })) {
    probe.expect_errors();
  }
  probe.require(is_utf8(batch.reason) && !batch.reason.ends_with('\n'),
                "a batch's reason is not UTF-8, or ends in a newline");
  if (batch.then) batch.then();
  batch.completed = true;
}

Probe::Probe(Subject& subject, std::uint32_t device, std::string language)
    : subject_(subject), index_(device), language_(std::move(language)) {}

Probe::Probe(const Probe& parent, Opened opened)
    : subject_(parent.subject_),
      index_(parent.index_),
      language_(parent.language_),
      opened_(opened) {}

Probe::~Probe() {
  for (Tracked& tracked : submitted_) {
    if (!tracked.refused && !tracked.batch.completed) wait(tracked.batch);
  }
  for (heddle_queue* each : queues_) plugin().queue->destroy(each);
  for (heddle_kernel* each : kernels_) plugin().kernel->destroy(each);
  for (heddle_buffer* each : buffers_) plugin().buffer->destroy(each);
}

void Probe::fail(const std::string& reason) const { subject_.fail(reason); }
void Probe::skip(const std::string& reason) const { throw Skip{reason}; }

void Probe::require_equal(std::string_view what, const Words& found, const Words& expected) const {
  require(found.size() == expected.size(), what, ": ", found.size(), " words, not ",
          expected.size());
  const auto [is, should] = std::mismatch(found.begin(), found.end(), expected.begin());
  if (is == found.end()) return;
  fail(spell(what, ": word ", is - found.begin(), " is ", *is, ", not ", *should));
}

void Probe::require_status(std::string_view what, const Reply& reply,
                           heddle_status expected) const {
  require(reply.status == expected, what, " gave ", status_name(reply.status), ", not ",
          status_name(expected), reply.reason.empty() ? "" : ": ", reply.reason);
}

void Probe::need(std::uint64_t feature, std::string_view name) {
  if (!has(feature)) skip(spell("the device lacks HEDDLE_FEATURE_", name));
}

const void* Probe::need_extension(std::string_view name) {
  const void* table = plugin().get_extension(device(), to_abi(name), 1);
  if (table == nullptr) skip(spell("the device lacks the extension ", name));
  return table;
}

const Plan& Probe::plan() const { return subject_.plan; }
const heddle_plugin& Probe::plugin() { return subject_.plugin(); }
void Probe::expect_errors() const { subject_.errors_expected = true; }

void Probe::log(heddle_log_level level, std::string_view message) const {
  subject_.log(level, message);
}

heddle_instance* Probe::instance() {
  if (opened_.instance != nullptr) return opened_.instance;
  if (subject_.instance == nullptr) {
    const heddle_instance_request request = subject_.instance_request();
    const Reply reply = call([&](auto* error) {
      return plugin().instance->create(&request, &subject_.instance, error);
    });
    if (reply.status == HEDDLE_STATUS_INVALID_ARGUMENT && !plan().options.empty()) {
      subject_.end(Topic::wrong_plan, reply.reason);
    }
    require_status("creating an instance", reply);
  }
  return subject_.instance;
}

heddle_device* Probe::device() {
  if (opened_.device != nullptr) return opened_.device;
  heddle_instance* owner = instance();
  heddle_device*& kept = subject_.devices[index_];
  if (kept == nullptr) {
    must("open", [&](auto* error) { return plugin().device->open(owner, index_, &kept, error); });
  }
  opened_ = {owner, kept};
  return kept;
}

heddle_device_info Probe::info() {
  heddle_device_info described{.struct_size = sizeof described};
  heddle_instance* owner = instance();
  must("describe",
       [&](auto* error) { return plugin().device->describe(owner, index_, &described, error); });
  return described;
}

Reply Probe::call(const std::function<heddle_status(const heddle_sink*)>& action) const {
  Sink& error = subject_.new_sink();
  Reply reply;
  try {
    reply.status = action(&error.abi);
  } catch (...) {
    fail("an exception crossed the ABI");
  }
  reply.reason = error.close();
  if (reply.status == HEDDLE_STATUS_OK) return reply;
  expect_errors();
  const std::string what = "a call failed with " + status_name(reply.status);
  require(!reply.reason.empty() || reply.status == HEDDLE_STATUS_TIMEOUT, what, " and no reason");
  require(!reply.reason.ends_with('\n'), what, " and a reason that ends in a newline");
  require(is_utf8(reply.reason), what, " and a reason that is not UTF-8");
  return reply;
}

void Probe::must(std::string_view what,
                 const std::function<heddle_status(const heddle_sink*)>& action) const {
  require_status(what, call(action));
}

Opened Probe::open() {
  Opened made;
  const heddle_instance_request request = subject_.instance_request();
  must("creating another instance",
       [&](auto* error) { return plugin().instance->create(&request, &made.instance, error); });
  must("opening the device in another instance", [&](auto* error) {
    return plugin().device->open(made.instance, index_, &made.device, error);
  });
  return made;
}

void Probe::close(Opened opened) {
  plugin().device->close(opened.device);
  plugin().instance->destroy(opened.instance);
}

void Probe::own(heddle_buffer* made) {
  const std::lock_guard lock(mutex_);
  buffers_.push_back(made);
}

void Probe::own(heddle_kernel* made) {
  const std::lock_guard lock(mutex_);
  kernels_.push_back(made);
}

void Probe::disown(const Kernel& kernel, const Buffer& buffer) {
  const std::lock_guard lock(mutex_);
  std::erase(kernels_, kernel.handle);
  std::erase(buffers_, buffer.handle);
}

void Probe::disown(heddle_queue* made) {
  const std::lock_guard lock(mutex_);
  std::erase(queues_, made);
}

Buffer Probe::buffer(std::uint64_t size, heddle_memory_kind kind) {
  const heddle_buffer_request request{.struct_size = sizeof request, .size = size, .kind = kind};
  // So that a pointer that was left alone shows.
  Buffer made{.size = size, .host = this};
  must(spell("creating a buffer of ", size, " bytes"), [&](auto* error) {
    return plugin().buffer->create(device(), &request, &made.handle, &made.host, error);
  });
  require(made.host != this, "creating a buffer did not set the pointer");
  require(kind == HEDDLE_MEMORY_DEVICE || made.host, "a host-visible buffer has a null pointer");
  own(made.handle);
  return made;
}

Buffer Probe::upload(const void* data, std::uint64_t size) {
  const Buffer staging = buffer(size, HEDDLE_MEMORY_UPLOAD), target = buffer(size);
  std::memcpy(staging.host, data, size);
  Batch& work = batch();
  work.copy(staging, 0, target, 0, size);
  run(work);
  return target;
}

void Probe::download(const Buffer& source, void* target) {
  const Buffer staging = buffer(source.size, HEDDLE_MEMORY_READBACK);
  Batch& work = batch();
  work.copy(source, 0, staging, 0, source.size);
  run(work);
  std::memcpy(target, staging.host, source.size);
}

Words Probe::download(const Buffer& source) {
  Words words((source.size + 3) / 4);
  download(source, words.data());
  return words;
}

heddle_queue* Probe::queue() {
  if (queue_ == nullptr) queue_ = new_queue();
  return queue_;
}

heddle_queue* Probe::new_queue() {
  heddle_queue* made = nullptr;
  must("creating a queue",
       [&](auto* error) { return plugin().queue->create(device(), &made, error); });
  const std::lock_guard lock(mutex_);
  return queues_.emplace_back(made);
}

Batch& Probe::batch() {
  const std::lock_guard lock(mutex_);
  return batches_.emplace_back();
}

Reply Probe::try_submit(Batch& batch, heddle_queue* on, const Submit& how) {
  batch.queue = on != nullptr ? on : queue();
  std::unique_lock lock(mutex_);
  Tracked& tracked = submitted_.emplace_back(*this, batch);
  lock.unlock();
  const heddle_batch request{.struct_size = sizeof request,
                             .flags = batch.flags,
                             .commands = batch.commands.data(),
                             .command_count = batch.commands.size(),
                             .completion = {&tracked, Tracked::complete}};
  forbidding_call = "submit";
  Reply reply = call([&](auto* error) {
    return how ? how(batch.queue, request, &batch.ticket, error)
               : plugin().queue->submit(batch.queue, &request, &batch.ticket, error);
  });
  forbidding_call = nullptr;
  tracked.refused = reply.status != HEDDLE_STATUS_OK;
  require(!tracked.refused || !batch.called, "the callback of a refused batch was called");
  return reply;
}

void Probe::submit(Batch& batch, heddle_queue* on) {
  require_status("submit", try_submit(batch, on));
}

bool Probe::wait(Batch& batch, std::uint64_t timeout_ns) {
  const Reply reply = call([&](auto* error) {
    return plugin().queue->wait(batch.queue, batch.ticket, timeout_ns, error);
  });
  if (reply.status == HEDDLE_STATUS_TIMEOUT && timeout_ns != HEDDLE_WAIT_FOREVER) return false;
  require_status("wait", reply);
  require(batch.completed, "wait gave OK before the batch's callback had returned");
  return true;
}

void Probe::cancel(const Batch& batch) {
  forbidding_call = "cancel";
  plugin().queue->cancel(batch.queue, batch.ticket);
  forbidding_call = nullptr;
}

void Probe::finish(Batch& batch) {
  wait(batch);
  for (std::size_t i = 0; i < batch.statuses.size(); ++i) {
    require_status(spell("command ", i, " of a batch"), {batch.statuses[i], batch.reason});
  }
}

void Probe::run(Batch& batch, heddle_queue* on) {
  submit(batch, on);
  finish(batch);
}

void Probe::run(const Kernel& kernel, std::vector<heddle_slot> slots, Words scalars, Axes grid) {
  Batch& work = batch();
  work.dispatch(kernel, std::move(slots), std::move(scalars), grid);
  run(work);
}

}  // namespace heddle::conformance
