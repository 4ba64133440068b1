// All of the command's JSON, so that one file pays for compiling the library.
#include <cmath>

#include <nlohmann/json.hpp>

#include "cli/reports.hpp"
#include "timing.hpp"

namespace heddle::cli {
namespace {

using Json = nlohmann::ordered_json;

std::string text(const Json& json) {
  // Paths, SPIR-V names and what a kernel prints need not be UTF-8.
  return json.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
}

template <class Items, class Convert>
Json array_of(const Items& items, Convert convert) {
  Json json = Json::array();
  for (const auto& item : items) json.push_back(convert(item));
  return json;
}

Json axes(Dim3 size) { return {size.x, size.y, size.z}; }

/// Through its text, so that a float has its own short digits and not a double's.
Json number(Scalar value) {
  const std::string digits = to_string(value);
  if (digits == "-0") return -0.0;
  return std::isfinite(value.as<double>()) ? Json::parse(digits) : Json(digits);
}

Json device(const Device& each) {
  const DeviceInfo& info = each.info();
  return {{"id", info.id},
          {"backend", info.backend},
          {"index", info.index},
          {"name", info.name},
          {"driver", info.driver},
          {"kind", to_string(info.kind)},
          {"languages", info.languages},
          {"features", array_of(info.features, [](Feature has) { return to_string(has); })},
          {"memory_size", info.memory_size},
          {"max_buffer_size", info.max_buffer_size},
          {"max_storage_binding_size", info.max_storage_binding_size},
          {"max_uniform_binding_size", info.max_uniform_binding_size},
          {"binding_alignment", info.binding_alignment},
          {"max_push_constant_size", info.max_push_constant_size},
          {"max_shared_memory_size", info.max_shared_memory_size},
          {"max_workgroup_invocations", info.max_workgroup_invocations},
          {"max_workgroup_size", axes(info.max_workgroup_size)},
          {"max_group_count", axes(info.max_group_count)},
          {"default_subgroup_size", info.default_subgroup_size},
          {"subgroup_sizes", info.subgroup_sizes}};
}

Json passed_over(const PassedOver& each) {
  return {{"selector", each.selector}, {"device", each.device}, {"reason", each.reason}};
}

Json plugin(const PluginInfo& each) {
  Json json = {{"name", each.name}, {"version", each.version}, {"path", each.path}};
  if (!each.skipped_because.empty()) json["skipped_because"] = each.skipped_because;
  return json;
}

Json field(const Field& each) {
  Json json = {{"name", each.name},
               {"type", each.type_name()},
               {"offset", each.offset},
               {"size", each.size()}};
  if (each.kind == Field::Kind::structure) {
    json["members"] = array_of(each.children, field);
  } else if (each.kind != Field::Kind::number) {
    if (each.kind == Field::Kind::array) json["length"] = each.length;
    json["stride"] = each.stride;
    json["element"] = field(each.children.front());
  } else if (each.columns > 1) {
    json["column_stride"] = each.column_stride;
    json["row_stride"] = each.row_stride;
  }
  return json;
}

Json view(const View& each) {
  return {{"block", each.block_name},
          {"instance", each.instance_name},
          {"size", each.size},
          {"members", array_of(each.members, field)}};
}

Json binding(const Binding& each) {
  Json json = {{"name", each.name()}, {"kind", to_string(each.kind)}};
  if (each.kind != Binding::Kind::push_constants) {
    json["set"] = each.set;
    json["binding"] = each.number;
  }
  if (each.array_length > 0) json["element"] = each.element;
  json["access"] = use_of(each);
  json["views"] = array_of(each.views, view);
  return json;
}

Json constant(const Constant& each) {
  return {{"id", each.id},
          {"name", each.name},
          {"type", to_string(each.default_value.type())},
          {"default", number(each.default_value)}};
}

Json summary(const Kernel& kernel, double compile_ms) {
  Json plan = Json::object(), notes = Json::array();
  for (const auto& [key, value] : kernel.plan()) {
    (key == "note" ? notes.emplace_back() : plan[key]) = value;
  }
  return {{"kernel", kernel.name()},
          {"device", kernel.device().id()},
          {"device_name", kernel.device().name()},
          {"workgroup_size", axes(kernel.workgroup_size())},
          {"subgroup_size", kernel.subgroup_size()},
          {"shared_memory_size", kernel.shared_memory_size()},
          {"plan", std::move(plan)},
          {"notes", std::move(notes)},
          // The command compiles once, so nothing can come from its memory.
          {"cache", kernel.origin() == KernelOrigin::disk_cache ? "disk" : "miss"},
          {"compile_ms", compile_ms}};
}

Json site(const ReportSite& each) {
  return {{"file", each.file()},     {"line", each.line()},   {"text", each.text()},
          {"action", each.action()}, {"group", each.group()}, {"local", each.local()},
          {"global", each.global()}};
}

Json fault(const Report& each) {
  return {{"kind", to_string(each.kind())},
          {"summary", each.summary()},
          {"variable", each.variable()},
          {"index", each.index() ? Json(*each.index()) : Json()},
          {"length", each.length() ? Json(*each.length()) : Json()},
          {"count", each.count()},
          {"sites", array_of(each.sites(), site)}};
}

/// What `run` says of its launch, and `compare` of each device's first.
void add_outcome(Json& json, const std::string& output, const Printed& printed,
                 const std::optional<Error>& error) {
  if (!output.empty()) json["output"] = output;
  for (const auto& [name, numbers] : printed) json["values"][name] = array_of(numbers, number);
  if (!error) return;
  json["error"] = error->what();
  json["reports"] = array_of(error->reports(), fault);
}

Json place(const NumberDifference& each) {
  return {{"index", each.index()},         {"path", each.path()},
          {"offset", each.offset()},       {"expected", number(each.expected())},
          {"found", number(each.found())}, {"tolerated", each.tolerated()}};
}

Json difference(const BufferDifference& each) {
  return {{"name", each.name()},
          {"elements", each.elements()},
          {"differing", each.differing()},
          {"beyond_tolerance", each.beyond_tolerance()},
          {"max_absolute_error", number(each.max_absolute_error())},
          {"max_relative_error", number(each.max_relative_error())},
          {"max_ulp_error", each.max_ulp_error()},
          {"places", array_of(each.places(), place)}};
}

Json cache_entry(const CacheEntry& each) {
  return {{"kernel", each.kernel()},
          {"device", each.device()},
          {"kind", to_string(each.kind())},
          {"size", each.size_bytes()},
          {"last_used", time_text(each.last_used())},
          {"valid", each.valid()},
          {"path", each.path()}};
}

Json text_or_null(const std::optional<std::string>& value) { return value ? Json(*value) : Json(); }

}  // namespace

std::string to_json(const DevicesReport& report) {
  const std::optional<Device>& chosen = report.selection.device;
  return text({{"devices", array_of(report.devices, device)},
               {"chosen", chosen ? Json(chosen->id()) : Json()},
               {"passed_over", array_of(report.selection.passed_over, passed_over)},
               {"plugins", array_of(report.plugins, plugin)}});
}

std::string to_json(const RunReport& report) {
  Json json = summary(report.kernel, report.compile_ms);
  if (!report.launch_ms.empty()) {
    json["repeat"] = report.launch_ms.size();
    json["median_ms"] = timing::median(report.launch_ms);
    json["min_ms"] = report.launch_ms.front();
    json["max_ms"] = report.launch_ms.back();
  }
  add_outcome(json, report.output, report.printed, report.error);
  return text(json);
}

std::string to_json(const CompareReport& report) {
  const auto compared = [&report](const DeviceComparison& each) {
    const std::string& id = each.device().id();
    Json json = {{"device", id},
                 {"device_name", each.device().name()},
                 {"agrees", each.agrees()},
                 {"runs", each.runs()},
                 {"varying_runs", each.varying_runs()},
                 {"differences", array_of(each.differences(), difference)},
                 {"variation", array_of(each.variation(), difference)}};
    add_outcome(json, report.output.at(id), report.printed.at(id), each.error());
    return json;
  };
  const Comparison& comparison = *report.comparison;
  const DeviceComparison* reference = comparison.reference();
  const Json tolerance = {{"absolute", number(report.options.absolute_tolerance())},
                          {"relative", number(report.options.relative_tolerance())},
                          {"ulp", report.options.ulp_tolerance()}};
  return text({{"kernel", report.kernel},
               {"agrees", comparison.agrees()},
               {"reference", reference ? Json(reference->device().id()) : Json()},
               {"repeat", report.options.repeats()},
               {"tolerance", tolerance},
               {"devices", array_of(comparison.devices(), compared)}});
}

std::string to_json(const InspectReport& report) {
  const Kernel& inspected = report.kernel;
  Json json = summary(inspected, report.compile_ms);
  json["entry_point"] = inspected.entry_point();
  json["language"] = inspected.definition().language();
  json["bindings"] = array_of(inspected.parameters().bindings, binding);
  json["constants"] = array_of(inspected.parameters().constants, constant);
  return text(json);
}

std::string to_json(const ConformReport& report) {
  using conformance::Verdict;
  const conformance::Findings& findings = report.findings;
  const auto result = [](const conformance::Result& each) -> Json {
    return {{"rule", each.rule.name},
            {"statement", each.rule.statement},
            {"device", each.device ? Json(*each.device) : Json()},
            {"verdict", to_string(each.verdict)},
            {"reason", each.reason},
            {"languages", each.languages},
            {"output", each.output}};
  };
  return text({{"plugin", report.plugin},
               {"backend", findings.backend},
               {"version", findings.version},
               {"devices", findings.devices},
               {"passed", findings.count(Verdict::passed)},
               {"failed", findings.count(Verdict::failed)},
               {"skipped", findings.count(Verdict::skipped)},
               {"results", array_of(findings.results, result)}});
}

std::string to_json(const CacheReport& report) {
  return text({{"directory", text_or_null(report.directory)},
               {"size", report.size},
               {"max_size", report.max_size},
               {"entries", array_of(report.entries, cache_entry)}});
}

std::string to_json(const ClearReport& report) {
  return text({{"directory", text_or_null(report.directory)}, {"removed", report.removed}});
}

std::string to_json(const std::optional<std::string>& file, const std::vector<Setting>& settings) {
  const auto setting = [](const Setting& each) -> Json {
    return {{"key", each.key}, {"value", each.value}, {"origin", each.origin}};
  };
  return text({{"file", text_or_null(file)}, {"settings", array_of(settings, setting)}});
}

}  // namespace heddle::cli
