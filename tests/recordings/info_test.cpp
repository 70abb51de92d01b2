#include <nlohmann/json.hpp>

#include "tests/recordings/saved.hpp"

namespace iqgrep {
namespace {

using Info = Saved;

TEST_F(Info, MeasuresEachChannel) {
  std::string steady;  // 0.25 - 0.5j.
  std::string square;  // I is at full scale in one sample of four, and 0 in the rest.
  for (int i = 0; i < 100'000; ++i) {
    steady += "\x20\xC0";
    square += std::string{i % 4 != 0 ? '\0' : i % 8 == 0 ? '\x7F' : '\x81', '\0'};
  }
  scratch_.write("x_10M_250k.cs8", woven({steady, square}, 2));
  const auto file = nlohmann::json::parse(shell("iqgrep info x_10M_250k.cs8 --channels 2 --json").out);
  EXPECT_EQ(file["samples"], 100'000);
  EXPECT_EQ(file["duration_s"], 0.4);
  EXPECT_EQ(file["center_hz"], 10e6);
  EXPECT_EQ(file["from"]["rate_hz"], "the file name");
  const auto& levels = file["levels"];
  EXPECT_NEAR(levels[0]["level_dbfs"].get<double>(), 10 * std::log10(0.3125), 0.01);
  EXPECT_EQ(levels[0]["dc_i"], 0.25);
  EXPECT_EQ(levels[0]["dc_q"], -0.5);
  EXPECT_EQ(levels[0]["clipped"], 0);
  EXPECT_NEAR(levels[1]["level_dbfs"].get<double>(), 20 * std::log10(127.0 / 256), 0.01);
  EXPECT_EQ(levels[1]["clipped"], 25'000);
  EXPECT_EQ(
      nlohmann::json::parse(shell("cat x_* | iqgrep info - --format ci8 --channels 2 --json").out)["levels"],
      levels);
}

TEST_F(Info, SaysWhereEachFactCameFromAndGoesOnPastABadFile) {
  scratch_.write("baseband_137100000Hz_17-31-42_10-11-2026.wav", wav16(pcm_));
  scratch_.write("loud.cf32", encode({{300, 0}, {std::nan(""), 0}}));
  scratch_.write("silent.cf32", encode(Samples(4)));
  const Outcome outcome = shell("iqgrep info absent.cu8 baseband* loud.cf32 silent.cf32");
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.out, mentions("1000000 Hz, from the WAV header", "137100000 Hz, from the file name",
                                    "2026-11-10 17:31:42 in an unknown zone", "60000 samples (0.06 s)",
                                    "clipping unknown", "1 NaN", "silent;"));
}

}  // namespace
}  // namespace iqgrep
