#include <gtest/gtest.h>

#include <heddle/sdk/archive.hpp>

namespace heddle::sdk {
namespace {

using namespace std::string_literals;

TEST(Archive, ValuesComeBackAsTheyWereWritten) {
  const Pairs pairs = {{"key", "a\0b"s}, {"", ""}};
  const Bytes bytes = ArchiveWriter().write("odd").write(Dim3{1, 2, 3}).write(pairs).take();
  ArchiveReader reader(bytes);
  EXPECT_EQ(reader.read<std::string>(), "odd");
  EXPECT_EQ(reader.read<Dim3>(), (Dim3{1, 2, 3}));
  EXPECT_FALSE(reader.at_end());
  EXPECT_EQ(reader.read<Pairs>(), pairs);
  EXPECT_TRUE(reader.at_end());
}

TEST(Archive, EveryTruncationIsRefused) {
  const Bytes bytes = ArchiveWriter().write(Pairs{{"key", "value"}}).take();
  for (std::size_t size = 0; size < bytes.size(); ++size) {
    ArchiveReader reader({bytes.data(), size});
    EXPECT_THROW(std::ignore = reader.read<Pairs>(), Error) << size;
  }
}

TEST(Archive, AnImpossibleCountIsRefusedBeforeAnythingIsAllocated) {
  const Bytes bytes = ArchiveWriter().write(std::uint64_t{1} << 62).take();
  EXPECT_THROW(std::ignore = ArchiveReader(bytes).read<std::vector<std::uint32_t>>(), Error);
}

}  // namespace
}  // namespace heddle::sdk
