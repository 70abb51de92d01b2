#include "app/input/weights.hpp"

#include <algorithm>
#include <bit>

#include "tests/app/file_forms.hpp"
#include "tests/config/scratch.hpp"

namespace iqgrep {
namespace {

using Matrix = std::vector<std::vector<std::complex<double>>>;

/// 1, 2, 3 and so on, as floats of `width` bytes.
std::string counting(int count, int width, bool big_endian = false) {
  std::string bytes;
  for (int i = 1; i <= count; ++i) {
    std::string value = width == 4 ? little_endian(std::bit_cast<std::uint32_t>(static_cast<float>(i)), 4)
                                   : little_endian(std::bit_cast<std::uint64_t>(static_cast<double>(i)), 8);
    if (big_endian) std::ranges::reverse(value);
    bytes += value;
  }
  return bytes;
}

class Weights : public testing::Test {
 protected:
  Matrix read(const std::string& bytes, const std::string& name = "w.npy") {
    return read_weights(scratch_.write(name, bytes), 3);
  }
  std::string mistake(const std::string& bytes, const std::string& name = "w.npy") {
    return refusal([&] { read(bytes, name); });
  }

  Scratch scratch_;
};

TEST_F(Weights, ComeInEveryTypeAndOrder) {
  const Matrix complex{{{1, 2}, {3, 4}, {5, 6}}, {{7, 8}, {9, 10}, {11, 12}}};
  EXPECT_EQ(read(npy("<c8", "2, 3", counting(12, 4))), complex);
  EXPECT_EQ(read(npy(">c16", "2, 3", counting(12, 8, true), false, 2)), complex);
  EXPECT_EQ(read(counting(12, 4), "w.cf32"), complex);
  EXPECT_EQ(read(npy(">f4", "2, 3", counting(6, 4, true), true)), (Matrix{{1, 3, 5}, {2, 4, 6}}));
  EXPECT_EQ(read(npy("<f8", "3,", counting(3, 8))), (Matrix{{1, 2, 3}}));
}

TEST_F(Weights, OfTheWrongShapeSayWhichIsExpected) {
  const std::string values = counting(24, 4);
  EXPECT_THAT(mistake(npy("<c8", "3, 4", values)), mentions("w.npy", "[3, 4]", "[beams, 3]", "transposed"));
  for (const char* shape : {"2, 4", "4,", "", "0, 3", "2, 2, 3"}) {
    EXPECT_THAT(mistake(npy("<c8", shape, values)),
                testing::AllOf(mentions("[beams, 3]"), testing::Not(mentions("transposed"))));
  }
  EXPECT_THAT(mistake(counting(8, 4), "w.cf32"), mentions("w.cf32", "4 cf32_le weights", "[beams, 3]"));
}

TEST_F(Weights, ThatCannotBeReadSayWhy) {
  const std::string whole = npy("<c8", "2, 3", counting(12, 4));
  for (std::size_t kept = 6; kept < whole.size(); ++kept)
    EXPECT_THAT(mistake(whole.substr(0, kept)), mentions("w.npy", "cut short")) << kept;
  EXPECT_THAT(mistake(npy("<c8", "-2, 3", "")), mentions("w.npy", "damaged"));
  EXPECT_THAT(mistake(npy("<i8", "3,", counting(3, 8))), mentions("w.npy", "'<i8'", "complex64"));
  EXPECT_THAT(mistake("1, 2, 3", "w.txt"), mentions("w.txt", ".cf32"));
  EXPECT_THAT(mistake(""), mentions("w.npy", "empty"));
}

TEST_F(Weights, HaveALimit) {
  EXPECT_EQ(read(counting(3 * kMaxBeams, 4), "w.f32").size(), kMaxBeams);
  EXPECT_THAT(mistake(npy("<c8", "1025, 3", "")), mentions("w.npy", "limit"));
  resize_file(scratch_ / "w.f32", std::uintmax_t{12} << 30);
  EXPECT_THAT(refusal(read_weights, scratch_ / "w.f32", 3), mentions("w.f32", "limit"));
}

}  // namespace
}  // namespace iqgrep
