#include "kernels/checking/checked.hpp"

#include <set>
#include <sstream>

#include "kernels/on_target.hpp"

namespace heddle::test {
namespace {

constexpr const char* preamble = R"(#version 450
#extension GL_EXT_debug_printf : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_shader_8bit_storage : require
#extension GL_EXT_shared_memory_block : require
#extension GL_EXT_null_initializer : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#define id gl_LocalInvocationIndex
#define i gl_GlobalInvocationID.x
layout(binding = 0) buffer X { uint x[]; };
layout(binding = 1) buffer Y { uint y[]; };
)";

std::string messages(const std::vector<Report>& reports) {
  std::string text;
  for (const Report& report : reports) text += report.message() + '\n';
  return text;
}

}  // namespace

std::vector<Target> checking_targets() {
  std::vector<Target> all = targets();
  std::erase_if(all, [](const Target& target) { return !target.is_cpu(); });
  if (all.size() > 2) all.erase(all.begin() + 1, all.end() - 1);
  return all;
}

Checked::Checked()
    : runtime(RuntimeOptions()
                  .set_isolated()
                  .add_plugin_path(HEDDLE_PLUGIN_FOLDER)
                  .set_backend_option("cpu", "isa", GetParam().value)
                  .set_backend_option("cpu", "threads", "3")
                  .set_print_sink([this](std::string_view text) { printed += text; })),
      device(runtime.device("cpu")) {}

KernelDefinition Checked::define(const std::string& source) const {
  const bool has_size = source.find("local_size") != std::string::npos;
  return {"planted",
          preamble + std::string(has_size ? "" : "layout(local_size_x = 64) in;\n") + source};
}

std::vector<Report> Checked::reports_of(const std::string& source, Check check, Dim3 group_count) {
  const Kernel kernel = device.compile(define(source), KernelConfiguration().set_check(check));
  return reports_of(kernel.launch(groups(group_count), {{"X", runtime.buffer(counting(256))},
                                                        {"Y", runtime.buffer(Words(256))}}));
}

std::vector<Report> Checked::reports_of(const Event& launch) {
  try {
    launch.wait();
    return {};
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kernel_failed || error.reports().empty()) throw;
    return error.reports();
  }
}

Report Checked::only_report(ReportKind kind, const std::string& source, Check check) {
  const std::vector<Report> reports = reports_of(source, check);
  if (reports.size() != 1) {
    throw std::runtime_error("not one report for:\n" + source + '\n' + messages(reports));
  }
  using Lines = std::set<std::pair<std::uint32_t, std::string>>;
  Lines marked;
  std::istringstream text(define(source).source());
  std::uint32_t number = 0;
  for (std::string line; std::getline(text, line);) {
    ++number;
    if (line.ends_with("// !")) marked.emplace(number, line.substr(line.find_first_not_of(' ')));
  }
  Lines named;
  for (const ReportSite& site : reports[0].sites()) named.emplace(site.line(), site.text());
  EXPECT_EQ(named, marked) << source;
  EXPECT_EQ(reports[0].kind(), kind) << messages(reports);
  EXPECT_THAT(reports[0].summary(), testing::HasSubstr(std::string(to_string(kind))));
  return reports[0];
}

void Checked::expect_clean(const std::string& source) {
  EXPECT_EQ(messages(reports_of(source, Check::with_nan)), "") << source;
}

}  // namespace heddle::test
