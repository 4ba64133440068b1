// `--print`, `--save` and `--trace`. They are checked before anything runs.
#pragma once

#include "cli/data/file.hpp"
#include "cli/kernel_arguments.hpp"
#include "cli/reports.hpp"

namespace heddle::cli {

/// A buffer, seen through the block that a name picks out of those on its binding.
struct NamedBuffer {
  /// Bytes need no view, so with `only_bytes` the parameter may have none.
  NamedBuffer(const std::string& name, const BoundKernel& bound, bool only_bytes = false);

  [[nodiscard]] std::vector<Scalar> numbers() const;

  Parameter parameter;
  const GivenBuffer* given;
};

/// One `--save`.
class SavedFile {
 public:
  SavedFile(const std::string& name, std::string path, const BoundKernel& bound);

  /// The file's contents, from the buffer as it is now.
  [[nodiscard]] Bytes encode() const;

  void write(ByteSpan contents) const;

 private:
  NamedBuffer source_;
  std::string path_;
  Format format_;
  Array form_;
};

std::vector<NamedBuffer> check_prints(const Options& options, const BoundKernel& bound);
std::vector<SavedFile> check_saves(const Options& options, const BoundKernel& bound);

/// What the buffers of `check_prints` hold now.
Printed read_prints(const Options& options, const std::vector<NamedBuffer>& prints);

/// A line for each, after `prefix`.
std::string printed_lines(const Printed& printed, std::string_view prefix = "");

/// Runs `action`, and then writes any trace, of a failure too.
void traced(const Runtime& runtime, const Options& options, const std::function<void()>& action);

}  // namespace heddle::cli
