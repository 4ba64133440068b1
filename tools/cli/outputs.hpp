// `--print` and `--save`. They are checked when they are made, before anything runs.
#pragma once

#include "cli/data/file.hpp"
#include "cli/kernel_arguments.hpp"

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

}  // namespace heddle::cli
