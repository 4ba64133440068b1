// What heddle_embed_kernels runs: heddle-embed STEM KEY=VALUE...
// It writes STEM.hpp, STEM.cpp and STEM.d. The keys are that function's keywords.
#include <algorithm>
#include <cstdio>
#include <fstream>

#include <heddle/runtime.hpp>

#include "generate.hpp"

namespace heddle::embed {
namespace {

struct Request {
  std::vector<std::string> files;
  std::vector<std::filesystem::path> include_folders;
  std::optional<std::string> entry_point;
  KernelConfiguration configuration;
  /// A build does not depend on the settings of whoever runs it.
  RuntimeOptions options = RuntimeOptions().set_isolated();
};

std::pair<std::string, std::optional<std::string>> split(const std::string& text) {
  const std::size_t equals = text.find('=');
  if (equals == text.npos) return {text, std::nullopt};
  return {text.substr(0, equals), text.substr(equals + 1)};
}

Request parse(std::span<char*> words) {
  Request request;
  for (const std::string word : words) {
    const auto [key, given] = split(word);
    const std::string value = given.value_or("");
    if (key == "file") {
      request.files.push_back(value);
    } else if (key == "include_directories") {
      request.include_folders.emplace_back(value);
    } else if (key == "entry_point") {
      request.entry_point = value;
    } else if (key == "check_defines") {
      const auto [name, meaning] = split(value);
      request.configuration.define(name, meaning.value_or("1"));
    } else if (key == "plugins") {
      request.options.add_plugin_path(value);
    } else {
      throw std::invalid_argument("unknown setting '" + word + "'");
    }
  }
  return request;
}

void write_file(const std::string& path, const std::string& text) {
  if (!(std::ofstream(path) << text << std::flush))
    throw std::runtime_error("cannot write " + path);
}

void embed(const std::string& stem, const Request& request) {
  const Runtime runtime(request.options);
  Sources sources(request.include_folders);
  std::vector<EmbeddedKernel> kernels;
  for (const std::string& file : request.files) {
    KernelDefinition definition = KernelDefinition::from_file(file);
    if (request.entry_point) definition.set_entry_point(*request.entry_point);
    const EmbeddedKernel kernel{function_for(file), definition, sources.add_kernel(definition)};
    if (std::ranges::count(kernels, kernel.function, &EmbeddedKernel::function) != 0) {
      throw std::invalid_argument("two files would both be " + kernel.function +
                                  "(); embed one under another NAME");
    }
    kernels.push_back(kernel);

    // An editor can follow a whole path from the build's log.
    definition.set_path(sources.files()[kernel.file].path);
    definition.set_include_function([&](const auto& wanted) { return sources.include(wanted); });
    // The CPU is the same on every machine, and a device is opened only if it is needed.
    const Requirements needs{.language = definition.language()};
    std::optional<Device> device = runtime.select("cpu", needs).device;
    if (!device) {
      for (const Device& other : runtime.devices()) {
        if (!device) device = runtime.select(other.id(), needs).device;
      }
    }
    if (!device) {
      throw std::runtime_error(file + ": no device takes '" + needs.language +
                               "' to check it; name a plugin with PLUGINS");
    }
    static_cast<void>(device->reflect(definition, request.configuration));
  }
  const std::string space = std::filesystem::path(stem).filename();
  write_file(stem + ".d", dependency_text(stem + ".cpp", sources));
  write_file(stem + ".hpp", header_text(space, kernels));
  write_file(stem + ".cpp", source_text(space, kernels, sources));
}

}  // namespace
}  // namespace heddle::embed

int main(int argc, char** argv) try {
  if (argc < 3) throw std::invalid_argument("this program is run by CMake's heddle_embed_kernels");
  heddle::embed::embed(argv[1], heddle::embed::parse({argv + 2, argv + argc}));
} catch (const std::exception& error) {
  std::fprintf(stderr, "heddle-embed: %s\n", error.what());
  return 1;
}
