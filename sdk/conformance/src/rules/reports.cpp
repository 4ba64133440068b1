// reports.h, and the flags of compiler.h that make a kernel check itself.
#include <bit>

#include "rules/rules.hpp"

namespace heddle::conformance {
namespace {

struct Site {
  std::uint32_t line = 0;
  std::string file, text;
  Words group, local;
};

/// Runs a batch whose first command is a dispatch, and keeps what that says.
class Witness {
 public:
  Witness(Probe& probe, const Kernel& kernel, std::vector<heddle_slot> slots, Words scalars = {},
          Axes grid = {1, 1, 1})
      : batch(probe.batch()), probe_(probe) {
    heddle_dispatch& dispatch = batch.dispatch(kernel, std::move(slots), std::move(scalars), grid);
    if ((kernel.info.flags & HEDDLE_KERNEL_REPORTS) == 0) return;
    dispatch.reporter = {
        this,
        [](void* self, const heddle_report* made) { static_cast<Witness*>(self)->add(*made); },
        [](void* self, heddle_string lines) { static_cast<Witness*>(self)->add(view(lines)); }};
  }

  void run() {
    probe_.submit(batch);
    probe_.wait(batch);
    const heddle_status expected = reports.empty() ? HEDDLE_STATUS_OK : HEDDLE_STATUS_KERNEL_FAILED;
    probe_.require_status(spell("a dispatch with ", reports.size(), " reports"),
                          {batch.statuses[0], batch.reason}, expected);
    probe_.require(reports.empty() || !batch.reason.empty(), "the failed batch has no reason");
  }

  /// Null if there is none.
  [[nodiscard]] const heddle_report* find(heddle_report_kind kind) const {
    for (const heddle_report& report : reports) {
      if (report.kind == kind) return &report;
    }
    return nullptr;
  }

  Batch& batch;
  /// What they point to has gone.
  std::vector<heddle_report> reports;
  /// The first site of each report, or an empty one.
  std::vector<Site> sites;
  std::string summaries, text;

 private:
  std::unique_lock<std::mutex> enter() {
    std::unique_lock lock(mutex_, std::try_to_lock);
    probe_.require(lock.owns_lock(), "the reporter got two calls at once");
    probe_.require(!batch.called, "the reporter was called after the completion");
    return lock;
  }

  void add(const heddle_report& report) {
    const auto lock = enter();
    const std::string_view summary = view(report.summary);
    probe_.require(report.struct_size >= sizeof report, "a report's struct_size is too small");
    probe_.require(report.count > 0, "a report has a count of 0");
    probe_.require(!summary.empty() && !mentions(summary, "\n") && is_utf8(summary),
                   "a report's summary is not one line of UTF-8");
    for (std::uint32_t i = 0; i < report.site_count; ++i) {
      probe_.require(report.sites[i]->struct_size >= sizeof(heddle_report_site),
                     "a site's struct_size is too small");
    }
    reports.push_back(report);
    summaries += summary;
    Site& kept = sites.emplace_back();
    if (report.site_count == 0) return;
    const heddle_report_site& site = *report.sites[0];
    kept = {site.line, std::string(view(site.file)), std::string(view(site.text)),
            Words(site.group, site.group + 3), Words(site.local, site.local + 3)};
  }

  void add(std::string_view printed) {
    const auto lock = enter();
    probe_.require(printed.empty() || printed.ends_with('\n'), "a part of a line was printed");
    text += printed;
  }

  Probe& probe_;
  std::mutex mutex_;
};

Kernel checked_kernel(Probe& probe, std::string_view name, std::uint32_t more_flags = 0) {
  probe.need(HEDDLE_FEATURE_CHECKING, "CHECKING");
  const Kernel kernel = probe.kernel(name, {.flags = HEDDLE_COMPILE_CHECK | more_flags});
  probe.require((kernel.info.flags & HEDDLE_KERNEL_REPORTS) != 0,
                "a checked kernel lacks HEDDLE_KERNEL_REPORTS");
  return kernel;
}

void check_printing(Probe& probe) {
  const Kernel kernel = probe.kernel("print");
  probe.require_equal("the result with no reporter", run_on(probe, kernel, {0, 0}), {1, 1});
  const Buffer data = probe.upload(Words(4));
  Witness witness(probe, kernel, {data.whole()}, {}, {2, 1, 1});
  witness.run();
  probe.require(witness.text.empty() ||
                    witness.text == "invocation 0\ninvocation 1\ninvocation 2\ninvocation 3\n",
                "four invocations printed: ", witness.text);
}

void check_bounds_report(Probe& probe) {
  const Kernel stray = checked_kernel(probe, "stray", HEDDLE_COMPILE_UNCHECKED_BOUNDS);
  const Buffer data = probe.upload(Words(4)), other = probe.upload({0}), after = probe.upload({0});
  Witness sound(probe, stray, {data.whole(), other.whole()}, {3});
  sound.run();
  probe.require(sound.reports.empty(), "a sound dispatch made a report");

  Witness faulty(probe, stray, {data.whole(), other.whole()}, {6});
  faulty.batch.fill(after, 0, 4, 1);
  faulty.run();
  const heddle_report* report = faulty.find(HEDDLE_REPORT_OUT_OF_BOUNDS);
  probe.require(report != nullptr, "index 6 of 4 elements was not reported");
  probe.require(
      (report->flags & HEDDLE_REPORT_HAS_INDEX) == 0 || (report->index == 6 && report->length == 4),
      "index 6 of 4 was reported as ", report->index, " of ", report->length);
  const bool ran = probe.download(after)[0] == 1;
  probe.require_status("the command after a failed one", {faulty.batch.statuses[1]},
                       ran ? HEDDLE_STATUS_OK : HEDDLE_STATUS_CANCELLED);

  Batch& unheard = probe.batch();
  unheard.dispatch(stray, {data.whole(), other.whole()}, {6});
  probe.submit(unheard);
  probe.wait(unheard);
}

void check_sites(Probe& probe) {
  const Kernel kernel = checked_kernel(probe, "one_stray");
  const Source source = probe.source("one_stray");
  Witness witness(probe, kernel, {probe.upload({0}).whole()}, {}, {3, 2, 1});
  witness.run();
  probe.require(witness.reports.size() == 1, "the repeats of one fault made ",
                witness.reports.size(), " reports");
  if (witness.reports[0].site_count == 0) probe.skip("the device gives no sites");
  const Site& site = witness.sites[0];
  probe.require_equal("the site's workgroup", site.group, {2, 1, 0});
  probe.require_equal("the site's invocation", site.local, {1, 0, 0});
  probe.require(site.line == 0 || site.line == 8, "a fault on line 8 was put on line ", site.line);
  probe.require(site.file.empty() || site.file == source.name, "the site's file is ", site.file);
  probe.require(site.text.empty() || (mentions(source.text, site.text) && site.text[0] != ' '),
                "the site's text is '", site.text, "'");
  probe.require(!mentions(witness.summaries, source.name), "the summary names a place");
}

void check_race_report(Probe& probe) {
  const Kernel race = checked_kernel(probe, "race");
  Witness witness(probe, race, {probe.upload({0}).whole()});
  witness.run();
  const heddle_report* report = witness.find(HEDDLE_REPORT_RACE);
  if (report == nullptr) probe.skip("the device does not look for races");
  probe.require(report->site_count == 2, "a race has ", report->site_count, " sites");
  const std::uint32_t line = witness.sites[std::size_t(report - witness.reports.data())].line;
  probe.require(line == 0 || line == 5, "a race on line 5 was put on line ", line);
}

void check_nan_report(Probe& probe) {
  for (const bool wanted : {false, true}) {
    const Kernel floats = checked_kernel(probe, "floats", wanted ? HEDDLE_COMPILE_CHECK_NAN : 0);
    const Buffer data = probe.upload(Words(10, std::bit_cast<std::uint32_t>(-1.0F)));
    Witness witness(probe, floats, {data.whole()});
    witness.run();
    probe.require((witness.find(HEDDLE_REPORT_NAN) != nullptr) == wanted, "the root of -1 was ",
                  wanted ? "not reported" : "reported without CHECK_NAN");
  }
}

}  // namespace

Rules report_rules() {
  return {
      {"reports.print", Scope::device,
       "A kernel that prints runs with a reporter or without, and any lines come in order.",
       check_printing},
      {"reports.out_of_bounds", Scope::device,
       "A checked kernel reports a stray index, even with UNCHECKED_BOUNDS, and then fails.",
       check_bounds_report},
      {"reports.sites", Scope::device,
       "The repeats of a fault make one report, with its file, line, workgroup and invocation.",
       check_sites},
      {"reports.race", Scope::device, "The report of a race has two sites.", check_race_report},
      {"reports.nan", Scope::device, "A NaN is a fault only with CHECK_NAN.", check_nan_report}};
}

}  // namespace heddle::conformance
