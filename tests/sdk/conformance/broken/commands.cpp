// Faults of single commands, and of what they report.
#include "commands.hpp"

#include <atomic>
#include <csignal>

namespace broken {

Command::Command(const heddle_command* given) {
  if (given->kind == HEDDLE_COMMAND_COPY) {
    copy_ = copy_of<heddle_copy>(given);
    header = &copy_.command;
    if (breaks("command.copy")) copy_.source_offset -= copy_.source_offset % 4;
  } else if (given->kind == HEDDLE_COMMAND_FILL || breaks("queue.refusal")) {
    fill_ = copy_of<heddle_fill>(given);
    fill_.command.kind = HEDDLE_COMMAND_FILL;
    header = &fill_.command;
    if (breaks("command.fill")) fill_.pattern = (fill_.pattern & 0xFF) * 0x01010101;
    if (breaks("meaning.new_buffers") && fill_.pattern == 0) fill_.size = 4;
  } else if (given->kind == HEDDLE_COMMAND_DISPATCH) {
    dispatch_ = copy_of<heddle_dispatch>(given);
    header = &dispatch_.command;
    break_dispatch();
  } else if (given->kind == HEDDLE_COMMAND_INDIRECT_DISPATCH) {
    indirect_ = copy_of<heddle_indirect_dispatch>(given);
    header = &indirect_.command;
    if (breaks("indirect_dispatch.counts")) indirect_.used_counts = nullptr;
    if (breaks("indirect_dispatch.read_once")) refused = indirect_.used_counts == nullptr;
  } else {
    unknown_ = {sizeof unknown_, given->kind};
    header = &unknown_;
  }
}

void Command::break_dispatch() {
  static std::atomic<std::uint64_t> dispatches = 0;
  const std::uint64_t earlier = dispatches++;
  slots_.assign(dispatch_.slots, dispatch_.slots + dispatch_.slot_count);
  dispatch_.slots = slots_.data();
  reporter_ = dispatch_.reporter;
  if (reporter_.report != nullptr) dispatch_.reporter = {this, report, print};

  break_slots();
  if (breaks("dispatch.ids")) dispatch_.group_count[2] = 1;
  if (breaks("dispatch.parts")) std::ranges::fill(dispatch_.first_group, 0);
  if (breaks("dispatch.dynamic_shared_memory")) refused = dispatch_.dynamic_shared_memory_size != 0;
  if (breaks("primitives.repeatable")) slots_[0].size -= earlier * 4096;
  if (breaks("meaning.large_grids")) dispatch_.first_group[0] &= 0xFFFF;
  if (breaks("meaning.order") && earlier == 3) std::swap(slots_[0], slots_[1]);
  if (breaks("meaning.undefined_arithmetic")) {
    std::signal(SIGFPE, SIG_DFL);
    std::raise(SIGFPE);
  }
}

void Command::break_slots() {
  if (breaks("dispatch.arguments")) std::swap(slots_[0], slots_[1]);
  if (breaks("dispatch.lengths")) slots_[0].size += 4;
  if (breaks("dispatch.uniforms")) slots_[2].offset = slots_[1].offset;
  if (breaks("meaning.aliasing")) refused = slots_[0].buffer == slots_[1].buffer;
  if (breaks("meaning.out_of_bounds")) slots_[0].size *= 2;
  for (heddle_slot& slot : slots_) {
    if (breaks("dispatch.ranges") || breaks("meaning.slices")) slot.offset = 0;
    if (breaks("meaning.empty_slots") || breaks("meaning.empty_launches")) {
      refused = refused || slot.size == 0;
    }
  }
}

void Command::report(void* context, const heddle_report* given) {
  const heddle_reporter& host = static_cast<Command*>(context)->reporter_;
  heddle_report changed = *given;
  heddle_report_site site = *given->sites[0];
  const heddle_report_site* first = &site;
  if (breaks("reports.out_of_bounds")) changed.index *= 4;
  if (breaks("reports.race")) changed.site_count = 1;
  if (breaks("reports.sites")) {
    std::ranges::fill(site.group, 0);
    changed.sites = &first;
  }
  host.report(host.context, &changed);
}

void Command::print(void* context, heddle_string text) {
  const heddle_reporter& host = static_cast<Command*>(context)->reporter_;
  if (breaks("reports.print")) --text.size;
  host.print(host.context, text);
}

}  // namespace broken
