#include "subject.hpp"

#include <cstdio>
#include <utility>

#include <dirent.h>
#include <dlfcn.h>
#include <unistd.h>

namespace heddle::conformance {

std::optional<std::string> read_file(const std::string& path) {
  std::FILE* file = std::fopen(path.c_str(), "rb");
  if (file == nullptr) return std::nullopt;
  std::string bytes;
  char chunk[1 << 16];
  while (const std::size_t size = std::fread(chunk, 1, sizeof chunk, file))
    bytes.append(chunk, size);
  std::fclose(file);
  return bytes;
}

std::ptrdiff_t count_own(const char* folder) {
  DIR* listing = opendir(spell("/proc/self/", folder).c_str());
  if (listing == nullptr) return 0;
  std::ptrdiff_t count = 0;
  while (const dirent* entry = readdir(listing)) count += entry->d_name[0] != '.';
  closedir(listing);
  return count;
}

Sink::Sink(const Subject& owner) : abi{.context = this}, subject(owner) {
  abi.write = [](void* context, const void* data, std::uint64_t size) {
    Sink& sink = *static_cast<Sink*>(context);
    if (sink.closed) sink.subject.fail("a sink was written after its call had returned");
    if (sink.caller != std::this_thread::get_id()) {
      sink.subject.fail("a sink was written on another thread than the caller's");
    }
    sink.bytes += std::string_view(static_cast<const char*>(data), size);
  };
}

std::string Sink::close() {
  closed = true;
  return std::move(bytes);
}

Subject::Subject(const Plan& given, int socket)
    : plan(given), socket_(socket), host_{.struct_size = sizeof host_, .context = this} {
  host_.log = [](void* context, heddle_log_level level, heddle_string message) {
    static_cast<Subject*>(context)->log(level, view(message));
  };
  for (const BackendOption& option : plan.options) {
    options_.push_back({to_abi(option.key), to_abi(option.value)});
  }
}

void Subject::try_rule(const Rule& rule, std::uint32_t device) {
  errors_expected = false;
  Topic verdict = Topic::passed;
  std::string reason;
  try {
    if (rule.scope == Scope::language) {
      try_languages(rule, device);
    } else {
      Probe probe(*this, device);
      rule.check(probe);
    }
  } catch (const Skip& skip) {
    verdict = Topic::skipped;
    reason = skip.reason;
  } catch (const std::exception& error) {
    fail(error.what());
  }
  const std::lock_guard lock(mutex_);
  const std::string error = std::exchange(logged_error_, {});
  if (!error.empty() && !errors_expected) fail("the plugin logged an error: " + error);
  send(verdict, reason);
}

void Subject::try_languages(const Rule& rule, std::uint32_t device) {
  const heddle_strings languages = Probe(*this, device).info().languages;
  bool tried = false;
  std::string reason;
  for (std::uint64_t i = 0; i < languages.count; ++i) {
    language_ = view(languages.data[i]);
    try {
      Probe probe(*this, device, language_);
      rule.check(probe);
      send(Topic::language, language_);
      tried = true;
    } catch (const Skip& skip) {
      if (reason.empty()) reason = skip.reason;
    }
  }
  language_.clear();
  if (!tried) throw Skip{reason.empty() ? "the device has no language" : reason};
}

void Subject::end(Topic topic, const std::string& reason) const {
  send(topic, reason);
  _exit(1);
}

void Subject::fail(const std::string& reason) const {
  end(Topic::failed, language_.empty() ? reason : spell("in ", language_, ": ", reason));
}

heddle_plugin_entry_function* Subject::entry() {
  if (entry_ != nullptr) return entry_;
  void* library = dlopen(plan.plugin.c_str(), RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
  if (library == nullptr) fail(spell("cannot load it: ", dlerror()));
  entry_ =
      reinterpret_cast<heddle_plugin_entry_function*>(dlsym(library, HEDDLE_PLUGIN_ENTRY_NAME));
  if (entry_ == nullptr) fail("it does not export " HEDDLE_PLUGIN_ENTRY_NAME);
  const std::ptrdiff_t before = count_own("task") + count_own("fd");
  plugin_ = entry_(HEDDLE_ABI_LEVEL);
  entry_leftovers = count_own("task") + count_own("fd") - before;
  if (plugin_ == nullptr) fail(spell("it has no table for ABI level ", HEDDLE_ABI_LEVEL));
  return entry_;
}

const heddle_plugin& Subject::plugin() {
  entry();
  return *plugin_;
}

heddle_instance_request Subject::instance_request() const {
  return {.struct_size = sizeof(heddle_instance_request),
          .host = &host_,
          .options = {options_.data(), options_.size()}};
}

Sink& Subject::new_sink() {
  const std::lock_guard lock(mutex_);
  return sinks_.emplace_back(*this);
}

void Subject::log(heddle_log_level level, std::string_view message) {
  constexpr const char* names[] = {"debug", "info", "warning", "error"};
  if (level > HEDDLE_LOG_ERROR) fail(spell("a message was logged at the unknown level ", level));
  std::fputs(spell(names[level], ": ", message, "\n").c_str(), stderr);
  const std::lock_guard lock(mutex_);
  if (level == HEDDLE_LOG_ERROR && logged_error_.empty()) logged_error_ = message;
}

}  // namespace heddle::conformance
