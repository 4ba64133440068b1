#include <cmath>

#include "cli/data/file.hpp"
#include "cli/data/npy.hpp"
#include "cli/data/png.hpp"
#include "cli/data/value.hpp"
#include "tools/expect_error.hpp"

namespace heddle::cli {
namespace {

using enum ScalarType;

Bytes file(const std::string& name) { return read_file(FILES "/" + name); }

/// Such as "2x3 float: 0 1 2 3 4 5".
std::string describe(const Array& array) {
  std::string text = fmt::format("{} {}:", format_shape(array.shape), to_string(array.type));
  for (std::size_t at = 0; at < array.bytes.size(); at += array.item_size()) {
    text += " " + to_string(Scalar::load(array.type, &array.bytes[at]));
  }
  return text;
}

std::string describe(const std::string& name) {
  return describe(std::get<Array>(parse_value(FILES "/" + name)));
}

void expect_refused(const std::string& part, const std::function<void()>& action) {
  test::expect_error(ErrorCode::invalid_argument, {part}, action);
}

Bytes npy_with_header(const std::string& header) {
  const std::string text = std::string("\x93NUMPY\x01\0", 8) + char(header.size() % 256) +
                           char(header.size() / 256) + header;
  return {as_bytes(text).begin(), as_bytes(text).end()};
}

TEST(Npy, ReadsWhatNumPyWrites) {
  EXPECT_EQ(describe("float32.npy"), "2x3 float: 0 1 2 3 4 5");
  EXPECT_EQ(describe("version_2.npy"), "2 int64_t: -9223372036854775808 9007199254740993");
  EXPECT_EQ(describe("bool.npy"), "2 uint8_t: 1 0");
  EXPECT_EQ(describe("complex.npy"), "2x2 float: 1 2 3 -4");
  EXPECT_EQ(describe("scalar.npy"), " int16_t: 7");
  EXPECT_EQ(describe("empty.npy"), "0x3 float:");
  EXPECT_EQ(Scalar::load(float16, &parse_npy(file("half.npy")).bytes[2]).as<float>(), -65504);
}

TEST(Npy, ByteOrderAndAxisOrderDoNotMatter) {
  EXPECT_EQ(describe("big_endian_fortran.npy"),
            "2x3x4 double: 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23");
}

TEST(Npy, WritesWhatNumPyWrites) {
  for (const char* name : {"float32.npy", "half.npy", "scalar.npy", "empty.npy", "records.npy"}) {
    EXPECT_EQ(as_text(encode_npy(parse_npy(file(name)))), as_text(file(name))) << name;
  }
}

TEST(Npy, EveryTruncationIsRefused) {
  const Bytes whole = file("float32.npy");
  for (std::size_t size = 0; size < whole.size(); ++size) {
    expect_refused(size < 6 ? "not a .npy" : "truncated",
                   [&] { parse_npy(ByteSpan(whole).first(size)); });
  }
}

TEST(Npy, AWrongHeaderIsRefusedWithItsCause) {
  const auto with = [](const std::string& type, const std::string& shape) {
    return "{'descr': " + type + ", 'fortran_order': False, 'shape': " + shape + "}";
  };
  const std::pair<std::string, std::string> cases[] = {
      {with("'<f4'", "(-1,)"), "damaged"},
      {with("'<f4'", "(4294967296, 4294967296)"), "too large"},
      {with("'<f4'", "(1000000000000,)"), "truncated"},
      {with("'|O'", "(1,)"), "'|O'"},
      {with("[]", "(1,)"), "damaged"},
      {"{'descr': '<f4', 'fortran_order': False}", "no 'shape'"},
      {"{'descr': '<f4", "damaged"},
      {std::string(50'000, '('), "damaged"}};
  for (const auto& each : cases) {
    expect_refused(each.second, [&] { parse_npy(npy_with_header(each.first)); });
  }
  expect_refused("text.npy: the array's type, '<U2'", [] { parse_value(FILES "/text.npy"); });
}

TEST(Png, ReadsWhatPillowWrites) {
  EXPECT_EQ(describe("grey.png"), "2x3 uint8_t: 0 1 2 3 4 5");
  EXPECT_EQ(describe("rgb.png"), "2x3x3 uint8_t: 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17");
  EXPECT_EQ(describe("grey_16.png"), "1x3 uint16_t: 0 258 65535");
  EXPECT_EQ(describe("palette.png"), "1x2x3 uint8_t: 255 0 0 0 0 255");
}

TEST(Png, EveryDepthAndChannelCountReadsBack) {
  for (const ScalarType type : {uint8, uint16}) {
    for (const Shape& shape : {Shape{5, 7}, Shape{5, 7, 2}, Shape{5, 7, 3}, Shape{5, 7, 4}}) {
      Array picture{
          .shape = shape, .type = type, .bytes = Bytes(item_count(shape) * size_of(type))};
      for (std::size_t i = 0; i < picture.bytes.size(); ++i)
        picture.bytes[i] = std::byte(i * i / 3);
      EXPECT_EQ(describe(parse_png(encode_png(picture))), describe(picture));
    }
  }
}

TEST(Png, EveryTruncationAndEveryChangedByteIsRefused) {
  const Bytes whole = file("rgb.png");
  for (std::size_t at = 0; at < whole.size(); ++at) {
    expect_refused("PNG", [&] { parse_png(ByteSpan(whole).first(at)); });
    Bytes changed = whole;
    changed[at] ^= std::byte{4};
    expect_refused("PNG", [&] { parse_png(changed); });
  }
}

TEST(Numbers, SixtyFourBitIntegersAreExact) {
  EXPECT_EQ(parse_number("18446744073709551615", uint64), Scalar(UINT64_MAX));
  EXPECT_EQ(parse_number("-9223372036854775807", int64), Scalar(-INT64_MAX));
}

TEST(Numbers, AnySpellingOfAWholeNumberFillsAnInteger) {
  for (const char* text : {"1000", "+1000", "1e3", "1000.0", "0x3e8", "01000"}) {
    EXPECT_EQ(parse_number(text, int32), Scalar(1000)) << text;
  }
  EXPECT_EQ(parse_number("true", boolean), Scalar(true));
}

TEST(Numbers, TextRoundsOnceToAFloat) {
  // Just above a tie between two floats, but exactly on it as a double.
  EXPECT_EQ(parse_number("1.00000005960464477539062501", float32), Scalar(1 + 0x1p-23F));
  EXPECT_EQ(parse_number("-inf", float32), Scalar(-INFINITY));
  EXPECT_TRUE(std::isnan(parse_number("nan", float16).as<float>()));
}

TEST(Numbers, OneThatDoesNotFitIsRefused) {
  const std::pair<const char*, ScalarType> cases[] = {
      {"-1", uint32},  {"256", uint8},    {"1.5", int32},     {"18446744073709551616", uint64},
      {"nan", uint32}, {"1e39", float32}, {"1e999", float64}, {"70000", float16}};
  for (const auto& each : cases) {
    expect_refused(std::string(to_string(each.second)),
                   [&] { parse_number(each.first, each.second); });
  }
}

TEST(Values, WrongTextIsRefusedWithItsCause) {
  const std::pair<const char*, const char*> cases[] = {{"", "'' is not a number"},
                                                       {"1,,2", "'' is not a number"},
                                                       {"1,two", "'two'"},
                                                       {"ones:4", "zeros:N"},
                                                       {"zeros:-1", "not a size"},
                                                       {"iota:4x", "not a size"},
                                                       {"data.csv", ".npy, .png or"},
                                                       {"absent.NPY", "absent.NPY: cannot read"}};
  for (const auto& each : cases) expect_refused(each.second, [&] { parse_value(each.first); });
}

}  // namespace
}  // namespace heddle::cli
