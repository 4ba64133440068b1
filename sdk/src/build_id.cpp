#include <algorithm>
#include <cstring>
#include <span>

#include <link.h>

#include <heddle/sdk/build_id.hpp>
#include <heddle/sdk/error.hpp>

namespace heddle::sdk {
namespace {

using Segment = ElfW(Phdr);
using NoteBytes = std::span<const unsigned char>;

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

/// The SDK is a static library, so the file that holds this function is the caller's.
int visit_file(dl_phdr_info* file, std::size_t, void* result) {
  const std::span segments(file->dlpi_phdr, file->dlpi_phnum);
  const auto here = reinterpret_cast<ElfW(Addr)>(&visit_file) - file->dlpi_addr;
  if (std::ranges::none_of(segments, [&](const Segment& segment) {
        return segment.p_type == PT_LOAD && here - segment.p_vaddr < segment.p_memsz;
      })) {
    return 0;
  }
  auto& id = *static_cast<NoteBytes*>(result);
  for (const Segment& segment : segments) {
    if (segment.p_type != PT_NOTE || !id.empty()) continue;
    const auto* notes = reinterpret_cast<const unsigned char*>(file->dlpi_addr + segment.p_vaddr);
    id = find_build_id({notes, segment.p_memsz}, std::max<std::size_t>(segment.p_align, 4));
  }
  return 1;
}

}  // namespace

std::string build_id() {
  NoteBytes id;
  dl_iterate_phdr(visit_file, &id);
  if (id.empty()) throw Error(HEDDLE_STATUS_INTERNAL, "the plugin was linked without --build-id");
  constexpr std::string_view digits = "0123456789abcdef";
  std::string text;
  for (const unsigned char byte : id) text += {digits[byte / 16], digits[byte % 16]};
  return text;
}

}  // namespace heddle::sdk
