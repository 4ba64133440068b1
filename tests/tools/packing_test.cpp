#include "cli/data/pack.hpp"
#include "cli/data/unpack.hpp"
#include "cli/data/views.hpp"
#include "tools/expect_error.hpp"

namespace heddle::cli {
namespace {

using enum ScalarType;
using testing::ElementsAre;

Field number(ScalarType type, std::uint32_t rows = 1, std::uint64_t offset = 0,
             std::string name = "") {
  return {.name = std::move(name),
          .offset = offset,
          .scalar = type,
          .rows = rows,
          .row_stride = static_cast<std::uint32_t>(size_of(type))};
}

Field array_of(const Field& element, std::uint64_t stride, std::uint64_t offset = 0) {
  return {.kind = Field::Kind::runtime_array,
          .offset = offset,
          .stride = stride,
          .children = {element}};
}

using Block = std::vector<Field>;

Block floats() { return {array_of(number(float32), 4)}; }
Block vec3s() { return {array_of(number(float32, 3), 16)}; }
Block counted() { return {number(uint32), array_of(number(float32, 2), 8, 8)}; }
Block particles() {
  return {array_of({.kind = Field::Kind::structure,
                    .children = {number(float32, 3, 0, "position"), number(uint32, 1, 12, "id"),
                                 number(float32, 1, 16, "mass")}},
                   32)};
}

Bytes packed(const Data& data, const Block& block, std::string_view seed = "") {
  const Layout layout(block);
  Bytes bytes(packed_size(data, layout));
  pack(data, layout, seed, bytes);
  return bytes;
}

template <class T>
std::vector<T> packed_as(const std::string& value, const Block& block, std::string_view seed = "") {
  const Bytes bytes = packed(parse_value(value), block, seed);
  std::vector<T> values(bytes.size() / sizeof(T));
  std::ranges::copy(bytes, std::as_writable_bytes(std::span(values)).begin());
  return values;
}

Array saved(const std::string& value, const Block& block) {
  const Data data = parse_value(value);
  const Bytes bytes = packed(data, block);
  const Layout layout(block);
  return unpack(layout, bytes, saved_form(layout, bytes.size(), &data));
}

void expect_refused(const Data& data, const Block& block, const std::vector<std::string>& parts) {
  test::expect_error(ErrorCode::invalid_argument, parts, [&] { packed(data, block); });
}

TEST(Packing, ThreeNumbersFillEachVec3AndSkipItsPadding) {
  for (const char* value :
       {"0,1,2,3,4,5", "iota:6", "iota:2x3", FILES "/float32.npy", FILES "/grey.png"}) {
    EXPECT_THAT(packed_as<float>(value, vec3s()), ElementsAre(0, 1, 2, 0, 3, 4, 5, 0)) << value;
  }
}

TEST(Packing, MatricesFillColumnByColumnInEitherStorageOrder) {
  const auto matrices = [](std::uint32_t row_stride, std::uint32_t column_stride) -> Block {
    return {array_of({.scalar = float32,
                      .rows = 2,
                      .columns = 2,
                      .row_stride = row_stride,
                      .column_stride = column_stride},
                     16)};
  };
  EXPECT_THAT(packed_as<float>("1,2,3,4", matrices(4, 8)), ElementsAre(1, 2, 3, 4));
  EXPECT_THAT(packed_as<float>("1,2,3,4", matrices(8, 4)), ElementsAre(1, 3, 2, 4));
}

TEST(Packing, AListFillsTheMembersBeforeTheArrayFirst) {
  EXPECT_THAT(packed_as<std::uint32_t>("7,1,2", counted()),
              ElementsAre(7, 0, 0x3f800000, 0x40000000));
}

TEST(Packing, NumbersThatDoNotMakeWholeElementsAreRefused) {
  expect_refused(parse_value("1,2,3,4"), vec3s(), {"3 numbers for each vec3", "and 4 do not"});
  expect_refused(parse_value("zeros:3x4"), vec3s(), {"3x4", "vec3"});
  expect_refused(parse_value("zeros:4x3"), {array_of(number(float32, 4), 16)}, {"4x3", "vec4"});
  expect_refused(parse_value("zeros:0"), counted(), {"1 and then 2"});
  expect_refused(parse_value("1,2"), {number(float32, 3)}, {"3 numbers, not 2"});
  expect_refused(Raw{Bytes(60)}, vec3s(), {"60 bytes", "vec3", "16"});
}

TEST(Packing, BytesGetThePaddingThatTheyLackAfterTheLastNumber) {
  Block three = {array_of(number(float32), 16)};
  three.front().kind = Field::Kind::array;
  three.front().length = 3;
  EXPECT_EQ(packed(Raw{Bytes(36)}, three).size(), 48U);
  EXPECT_EQ(packed(Raw{Bytes(12)}, vec3s()).size(), 16U);
  EXPECT_EQ(packed(Raw{Bytes(44)}, vec3s()).size(), 48U);
  EXPECT_EQ(packed(Raw{Bytes(52)}, particles()).size(), 64U);
  EXPECT_EQ(packed(Raw{Bytes(4)}, counted()).size(), 8U);
  expect_refused(Raw{Bytes(35)}, three, {"35 bytes", "needs 36"});
  expect_refused(Raw{Bytes(43)}, vec3s(), {"43 bytes"});
  expect_refused(Raw{Bytes(3)}, counted(), {"3 bytes", "needs 4"});
}

/// A binding with views called a, b and so on, and what its number finds.
struct SharedBinding {
  SharedBinding(std::initializer_list<Block> blocks) {
    for (const Block& block : blocks) {
      binding.views.push_back(
          {.instance_name = std::string(1, static_cast<char>('a' + binding.views.size())),
           .members = block});
    }
  }

  [[nodiscard]] std::string fill(const Data& data) const {
    return view_to_fill({.binding = &binding}, data).instance_name;
  }

  [[nodiscard]] std::string show(std::uint64_t size) const {
    return view_to_show({.binding = &binding}, size).instance_name;
  }

  void expect_refused(const std::string& value, const std::vector<std::string>& parts) const {
    test::expect_error(ErrorCode::invalid_argument, parts,
                       [&] { std::ignore = fill(parse_value(value)); });
  }

  Binding binding;
};

TEST(Views, NumbersAreRefusedWhereTheViewsReadThemDifferently) {
  const SharedBinding types{floats(), {array_of(number(uint32), 4)}};
  for (const char* value : {"1,2,3", "iota:3", "random:3", FILES "/float32.npy"}) {
    types.expect_refused(value, {"'a' (float[]) or 'b' (uint[]) or a .bin file"});
  }
  SharedBinding{floats(), vec3s()}.expect_refused("iota:6", {"'a'", "'b'"});
  test::expect_error(ErrorCode::invalid_argument, {"'a'", "'b'"},
                     [&] { std::ignore = types.show(8); });
}

TEST(Views, ThoseThatOnlyGroupNumbersDifferentlyAgree) {
  const SharedBinding grouped{{array_of(number(float32, 4), 16)}, floats()};
  EXPECT_EQ(grouped.fill(parse_value("iota:8")), "a");
  EXPECT_EQ(grouped.fill(parse_value("iota:6")), "b");
  EXPECT_EQ(grouped.show(24), "b");
}

TEST(Views, ZerosNeedOnlyAnAgreedSize) {
  EXPECT_EQ((SharedBinding{floats(), {array_of(number(uint32), 4)}}.fill(parse_value("zeros:3"))),
            "a");
  SharedBinding{floats(), {array_of(number(float16), 2)}}.expect_refused("zeros:4", {"size"});
  SharedBinding{floats(), particles()}.expect_refused("zeros:4", {"size"});
}

TEST(Views, BytesGoToAnyViewThatTheyFitBest) {
  const SharedBinding mixed{vec3s(), {array_of(number(uint16), 2)}};
  EXPECT_EQ(mixed.fill(Raw{Bytes(6)}), "b");
  EXPECT_EQ(mixed.fill(Raw{Bytes(28)}), "b");
  EXPECT_EQ(mixed.fill(Raw{Bytes(32)}), "a");
}

TEST(Packing, AnIntegerThatDoesNotFitIsRefusedWithItsIndex) {
  const Block bytes = {array_of(number(uint8), 1)};
  expect_refused(parse_value("iota:300"), bytes, {"index 256", "uint8_t"});
  expect_refused(parse_value(FILES "/half.npy"), bytes, {"index 0", "0.5"});
}

TEST(Packing, StructsTakeAFilesBytesAndMustHaveItsRecordSize) {
  const Data records = parse_value(FILES "/records.npy");
  EXPECT_EQ(packed(records, particles()), std::get<Array>(records).bytes);
  EXPECT_EQ(packed(parse_value("1,2,3,4,5,6,7,8,9,10"), particles()), packed(records, particles()));
  const Data plain = parse_value(FILES "/big_endian_fortran.npy");
  EXPECT_EQ(packed(plain, particles()), std::get<Array>(plain).bytes);

  Block closer = particles();
  closer.front().stride = 64;
  expect_refused(records, closer, {"32 bytes each", "64"});
}

TEST(Packing, AGeneratorCountsStructs) {
  EXPECT_EQ(packed(parse_value("zeros:2x3"), particles()).size(), 6U * 32);
}

TEST(Packing, RandomFloatsLieInTheUnitIntervalAndFollowTheSeed) {
  const auto values = packed_as<float>("random:1000", floats(), "a");
  const auto [least, most] = std::ranges::minmax(values);
  EXPECT_TRUE(least >= 0 && least < 0.01 && most > 0.99 && most < 1) << least << " " << most;
  EXPECT_EQ(values, packed_as<float>("random:1000", floats(), "a"));
  EXPECT_NE(values, packed_as<float>("random:1000", floats(), "b"));
}

TEST(Saving, KeepsTheArgumentsShapeAndDropsPadding) {
  EXPECT_THAT(saved("iota:2x2x3", vec3s()).shape, ElementsAre(2, 2, 3));
  EXPECT_EQ(saved("iota:2x2x3", vec3s()).bytes, packed(parse_value("iota:12"), floats()));
  EXPECT_EQ(saved(FILES "/grey.png", floats()).type, float32);
  EXPECT_THAT(saved_form(Layout(vec3s()), 80, nullptr).shape, ElementsAre(5, 3));
}

TEST(Saving, DescribesStructsAsNumPyDoes) {
  const Array mine = saved("1,2,3,4,5,6,7,8,9,10", particles());
  const Array theirs = std::get<Array>(parse_value(FILES "/records.npy"));
  EXPECT_EQ(mine.record, theirs.record);
  EXPECT_EQ(mine.shape, theirs.shape);
  EXPECT_EQ(mine.bytes, theirs.bytes);
}

TEST(Saving, AMemberNameCannotBecomePythonCode) {
  Block block = particles();
  block.front().children.front().children.front().name = "a', 1), ('";
  EXPECT_EQ(saved("zeros:1", block).record, "'|V32'");
}

TEST(Saving, MixedNumbersReadBackAsTheSameBytes) {
  const std::string list = "4294967295,0.1,2";
  EXPECT_EQ(packed(saved(list, counted()), counted()), packed(parse_value(list), counted()));
}

TEST(Saving, APictureRoundsAndCountsWhatItClips) {
  const Picture picture = to_picture(saved("-3,0.4,0.6,254.9,300,nan", floats()), uint8);
  EXPECT_EQ(picture.samples.bytes,
            packed(parse_value("0,0,1,255,255,0"), {array_of(number(uint8), 1)}));
  EXPECT_EQ(picture.clipped, 3U);
}

}  // namespace
}  // namespace heddle::cli
