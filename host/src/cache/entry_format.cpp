#include "cache/entry_format.hpp"

#include <sstream>

#include <cereal/archives/binary.hpp>
#include <cereal/types/common.hpp>
#include <cereal/types/optional.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/vector.hpp>

// Here the library finds them through the archive's type, and the public types need not know of it.
namespace cereal {

template <class Archive>
void serialize(Archive& archive, heddle::detail::Digest& digest) {
  archive(digest.high, digest.low);
}

template <class Archive>
void serialize(Archive& archive, heddle::Scalar& scalar) {
  heddle::ScalarType type = scalar.type();
  std::uint64_t bits = scalar.bits();
  archive(type, bits);
  if constexpr (Archive::is_loading::value) scalar = heddle::Scalar::load(type, &bits);
}

template <class Archive>
void serialize(Archive& archive, heddle::Field& field) {
  archive(field.name, field.kind, field.offset, field.length, field.stride,
          field.specialised_length, field.scalar, field.rows, field.columns, field.row_stride,
          field.column_stride, field.children);
}

template <class Archive>
void serialize(Archive& archive, heddle::View& view) {
  archive(view.block_name, view.instance_name, view.size, view.members);
}

template <class Archive>
void serialize(Archive& archive, heddle::Binding& binding) {
  archive(binding.kind, binding.set, binding.number, binding.element, binding.array_length,
          binding.access, binding.views);
}

template <class Archive>
void serialize(Archive& archive, heddle::Constant& constant) {
  archive(constant.id, constant.name, constant.default_value);
}

template <class Archive>
void serialize(Archive& archive, heddle::Parameters& parameters) {
  archive(parameters.bindings, parameters.constants);
}

template <class Archive>
void serialize(Archive& archive, heddle::detail::IncludeLookup& lookup) {
  archive(lookup.name, lookup.from, lookup.kind, lookup.path, lookup.content);
}

}  // namespace cereal

namespace heddle::detail {
namespace {

template <class... Values>
std::string to_archive(const Values&... values) {
  std::ostringstream stream;
  cereal::BinaryOutputArchive archive(stream);
  archive(values...);
  return std::move(stream).str();
}

/// False unless the bytes are just these values.
template <class... Values>
bool from_archive(std::string_view bytes, Values&... values) {
  std::istringstream stream{std::string(bytes)};
  try {
    cereal::BinaryInputArchive archive(stream);
    archive(values...);
  } catch (const std::exception&) {
    return false;
  }
  return stream.peek() == std::istringstream::traits_type::eof();
}

constexpr std::string_view entry_signature = "HEDDLEKC";
constexpr std::size_t entry_head_size =
    entry_signature.size() + sizeof cache_format_version + sizeof(Digest);

std::string entry_head(std::string_view body) {
  return std::string(entry_signature) + to_archive(cache_format_version, digest_of(body));
}

}  // namespace

std::string seal_entry(const CacheKey& key, const std::string& payload) {
  const std::string body = to_archive(key.digest, key.kernel, key.device, payload);
  return entry_head(body) + body;
}

std::optional<UnsealedEntry> unseal_entry(std::string_view file) {
  if (file.size() < entry_head_size) return std::nullopt;
  // The checksum comes first, so that no damaged length is ever believed.
  const std::string_view body = file.substr(entry_head_size);
  if (!file.starts_with(entry_head(body))) return std::nullopt;
  UnsealedEntry entry;
  if (!from_archive(body, entry.key.digest, entry.key.kernel, entry.key.device, entry.payload)) {
    return std::nullopt;
  }
  return entry;
}

std::string encode_translation(const Translation& translation) {
  return to_archive(translation.lookups, translation.parameters, translation.bytes);
}

std::optional<Translation> decode_translation(std::string_view payload) {
  Translation translation;
  if (!from_archive(payload, translation.lookups, translation.parameters, translation.bytes)) {
    return std::nullopt;
  }
  return translation;
}

std::string encode_parameters(const Parameters& parameters) { return to_archive(parameters); }

}  // namespace heddle::detail
