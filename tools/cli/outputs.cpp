#include "cli/outputs.hpp"

#include <algorithm>

#include <heddle/metrics.hpp>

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

std::vector<NamedBuffer> check_prints(const Options& options, const BoundKernel& bound) {
  std::vector<NamedBuffer> prints;
  for (const std::string& name : options.prints) {
    concerning("--print " + name, [&] { prints.emplace_back(name, bound); });
  }
  return prints;
}

std::vector<SavedFile> check_saves(const Options& options, const BoundKernel& bound) {
  std::vector<SavedFile> saves;
  std::vector<std::string> paths;
  for (const std::string& text : options.saves) {
    const auto assignment = split_assignment("--save", text);
    concerning("--save " + text, [&] {
      saves.emplace_back(assignment.first, assignment.second, bound);
      const std::string path = resolved_path(assignment.second);
      if (std::ranges::count(paths, path) > 0) throw UsageError("another --save writes that file");
      paths.push_back(path);
    });
  }
  return saves;
}

Printed read_prints(const Options& options, const std::vector<NamedBuffer>& prints) {
  Printed printed;
  for (std::size_t i = 0; i < prints.size(); ++i) {
    printed.emplace_back(options.prints[i], prints[i].numbers());
  }
  return printed;
}

std::string printed_lines(const Printed& printed, std::string_view prefix) {
  std::string text;
  for (const auto& [name, numbers] : printed) {
    text.append(prefix).append(name).append(" =");
    for (const Scalar number : numbers) text.append(" ").append(to_string(number));
    text += '\n';
  }
  return text;
}

void traced(const Runtime& runtime, const Options& options, const std::function<void()>& action) {
  if (!options.trace) return action();
  const std::string subject = "--trace " + *options.trace;
  concerning(subject, [&] { check_writable(*options.trace); });
  const Metrics metrics = runtime.metrics();
  metrics.start_trace();
  std::exception_ptr failure;
  try {
    action();
  } catch (const Error& error) {
    if (error.is_usage_error()) throw;
    failure = std::current_exception();
  }
  const std::string text = metrics.to_chrome_trace();
  concerning(subject, [&] { replace_file(*options.trace, std::as_bytes(std::span(text))); });
  if (failure) std::rethrow_exception(failure);
}

}  // namespace heddle::cli
