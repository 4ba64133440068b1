#include "cli/outputs.hpp"

#include "cli/data/npy.hpp"
#include "cli/data/png.hpp"
#include "cli/data/unpack.hpp"
#include "cli/data/views.hpp"

namespace heddle::cli {
namespace {

const GivenBuffer* find_buffer(const Parameter& parameter, const BoundKernel& bound) {
  for (const GivenBuffer& given : bound.buffers) {
    if (given.parameter.binding == parameter.binding && !parameter.member) return &given;
  }
  if (parameter.kind != Parameter::Kind::buffer) throw UsageError("it is not a buffer");
  throw UsageError("no --arg gives that buffer");
}

/// 16 bits where the buffer or the file that filled it has them.
ScalarType sample_type(const Array& numbers, const Data& given) {
  const auto* file = std::get_if<Array>(&given);
  const bool wide =
      numbers.type == ScalarType::uint16 || (file && file->type == ScalarType::uint16);
  return wide ? ScalarType::uint16 : ScalarType::uint8;
}

}  // namespace

NamedBuffer::NamedBuffer(const std::string& name, const BoundKernel& bound, bool only_bytes)
    : parameter(bound.kernel.parameters().at(name)), given(find_buffer(parameter, bound)) {
  if (!only_bytes) parameter.view = &view_to_show(parameter, given->buffer.size());
}

std::vector<Scalar> NamedBuffer::numbers() const {
  const Mapping<const std::byte> bytes = given->buffer.map_read();
  return unpack_numbers(Layout(parameter.view->members), {bytes.data(), bytes.size()});
}

SavedFile::SavedFile(const std::string& name, std::string path, const BoundKernel& bound)
    : source_(name, bound, format_of(path) == Format::bin),
      path_(std::move(path)),
      format_(format_of(path_)) {
  if (format_ == Format::none) throw UsageError("the file's name must end in .npy, .png or .bin");
  check_writable(path_);
  if (format_ == Format::bin) return;

  const GivenBuffer& given = *source_.given;
  const bool same_view =
      given.parameter.view == source_.parameter.view || given.argument->name == name;
  form_ = saved_form(Layout(source_.parameter.view->members), given.buffer.size(),
                     same_view ? &given.argument->data : nullptr);
  if (format_ != Format::png) return;
  if (!form_.record.empty()) throw UsageError("a PNG cannot hold structs");
  check_png_shape(form_.shape);
}

Bytes SavedFile::encode() const {
  if (format_ == Format::bin) return source_.given->buffer.read();
  const Mapping<const std::byte> bytes = source_.given->buffer.map_read();
  const Array array =
      unpack(Layout(source_.parameter.view->members), {bytes.data(), bytes.size()}, form_);
  if (format_ == Format::npy) return encode_npy(array);

  Picture picture = to_picture(array, sample_type(array, source_.given->argument->data));
  if (picture.clipped > 0) {
    tell(fmt::format("warning: {}: {} of {} numbers were clipped to fit {}-bit samples", path_,
                     picture.clipped, item_count(array.shape), 8 * picture.samples.item_size()));
  }
  return encode_png(std::move(picture.samples));
}

void SavedFile::write(ByteSpan contents) const {
  concerning(path_, [&] { replace_file(path_, contents); });
}

}  // namespace heddle::cli
