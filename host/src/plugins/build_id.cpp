#include "plugins/build_id.hpp"

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <span>

#include <fmt/core.h>
#include <link.h>

namespace heddle::detail {
namespace {

using ElfSegment = ElfW(Phdr);
using NoteBytes = std::span<const unsigned char>;

struct NoteSearch {
  ElfW(Addr) code;
  NoteBytes id;
};

NoteBytes find_build_id(NoteBytes notes, std::size_t alignment) {
  const auto aligned = [&](std::size_t size) { return (size + alignment - 1) & ~(alignment - 1); };
  while (notes.size() >= sizeof(ElfW(Nhdr))) {
    ElfW(Nhdr) note;
    std::memcpy(&note, notes.data(), sizeof note);
    const std::size_t start = aligned(sizeof note + note.n_namesz);
    if (start + note.n_descsz > notes.size()) break;
    if (note.n_type == NT_GNU_BUILD_ID && note.n_namesz == sizeof ELF_NOTE_GNU &&
        std::memcmp(&notes[sizeof note], ELF_NOTE_GNU, sizeof ELF_NOTE_GNU) == 0) {
      return notes.subspan(start, note.n_descsz);
    }
    notes = notes.subspan(std::min(aligned(start + note.n_descsz), notes.size()));
  }
  return {};
}

/// It reads memory, since the file on disk may have been replaced since it was loaded.
int visit_loaded_file(dl_phdr_info* file, std::size_t, void* context) {
  auto& search = *static_cast<NoteSearch*>(context);
  const std::span segments(file->dlpi_phdr, file->dlpi_phnum);
  const ElfW(Addr) place = search.code - file->dlpi_addr;
  if (std::ranges::none_of(segments, [&](const ElfSegment& segment) {
        return segment.p_type == PT_LOAD && place - segment.p_vaddr < segment.p_memsz;
      })) {
    return 0;
  }
  for (const ElfSegment& segment : segments) {
    if (segment.p_type != PT_NOTE || !search.id.empty()) continue;
    const auto* notes = reinterpret_cast<const unsigned char*>(file->dlpi_addr + segment.p_vaddr);
    search.id = find_build_id({notes, segment.p_memsz}, std::max<std::size_t>(segment.p_align, 4));
  }
  return 1;
}

}  // namespace

std::string build_id(const std::string& path, const void* code) {
  NoteSearch search{.code = reinterpret_cast<ElfW(Addr)>(code)};
  dl_iterate_phdr(visit_loaded_file, &search);
  std::string text;
  for (const unsigned char byte : search.id) text += fmt::format("{:02x}", byte);
  if (!text.empty()) return text;
  std::error_code ignored;
  return fmt::format("{} {}", std::filesystem::file_size(path, ignored),
                     std::filesystem::last_write_time(path, ignored).time_since_epoch().count());
}

}  // namespace heddle::detail
