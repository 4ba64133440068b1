#pragma once

#include <string>

#include "cli/data/array.hpp"

namespace heddle::cli {

enum class Format { none, npy, png, bin };

/// By the name's extension, in any letter case.
Format format_of(std::string_view path);

/// Throws `out_of_memory` now, where the system would grant the memory and later kill the process.
void check_fits_in_memory(std::uint64_t size);

/// These throw UsageError with the reason, which does not name the file.
Bytes read_file(const std::string& path);

/// Absolute, with links followed, so that saving replaces a file and not a link to it.
std::string resolved_path(const std::string& path);

/// Finds early what would stop replace_file: a missing folder or a lack of permission.
void check_writable(const std::string& path);

/// Writes beside the file and renames, so that a failure leaves an existing file as it was.
void replace_file(const std::string& path, ByteSpan bytes);

}  // namespace heddle::cli
