#include <fmt/core.h>

#include <numbers>

#include "tests/app/file_forms.hpp"
#include "tests/system/command.hpp"

namespace iqgrep {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;

constexpr double kDegree = std::numbers::pi / 180;
constexpr double kWavelength = 299'792'458 / 500e6;

/// East and north, in metres.
using Places = std::vector<std::pair<double, double>>;

Places line_of(int count, double spacing) {
  Places places;
  for (int m = 0; m < count; ++m) places.emplace_back(m * spacing, 0);
  return places;
}

/// What each antenna multiplies a wave from this bearing by.
Samples response(const Places& places, double azimuth_deg) {
  Samples factors;
  for (const auto& [x, y] : places) {
    const double ahead = x * std::sin(azimuth_deg * kDegree) + y * std::cos(azimuth_deg * kDegree);
    factors.push_back(std::polar(1.0, 2 * std::numbers::pi * ahead / kWavelength));
  }
  return factors;
}

class Beams : public Program {
 protected:
  /// Writes ch0.cs16 and so on, and all.cs16 with them interleaved. They hold the code at samples 3000 and
  /// 14,000, multiplied in each channel by `first` and `second`.
  void record(const Samples& first, const Samples& second) {
    std::vector<std::string> channels;
    for (std::size_t m = 0; m < first.size(); ++m) {
      Samples samples = noise(20'000);
      for (int k = 0; k < kCodeLength; ++k) {
        samples[3000 + k] += first[m] * code_[k];
        samples[14'000 + k] += second[m] * code_[k];
      }
      scratch_.write(fmt::format("ch{}.cs16", m), channels.emplace_back(encode(samples, "ci16_le")));
    }
    scratch_.write("all.cs16", woven(channels, 4));
  }
  void record(const Places& places, double first_deg, double second_deg) {
    record(response(places, first_deg), response(places, second_deg));
  }
  void describe(const std::string& name, const std::string& global, const std::string& captures) {
    scratch_.write(name + ".sigmf-data", scratch_.read(name + ".cs16"));
    scratch_.write(name + ".sigmf-meta", sigmf(R"("core:datatype": "ci16_le", )" + global, captures));
  }

  static void expect_bearings(const Outcome& outcome, double first_deg, double second_deg) {
    ASSERT_THAT(outcome.starts(), ElementsAre(3000, 14'000)) << outcome.err;
    EXPECT_THAT(outcome.each("azimuth_deg"),
                ElementsAre(DoubleNear(first_deg, 1.5), DoubleNear(second_deg, 1.5)));
  }

  const Places line_ = line_of(4, 0.28);
  const std::string tuned_ = " --rate 1M --center 500M --offsets 0 -t code.cf32 ";
  const std::string interleaved_ = "all.cs16 --channels 4" + tuned_;
};

TEST_F(Beams, ALineGivesTheSameHitsFromEveryFormOfRecording) {
  record(line_, 23, -41);
  const Outcome raw = scan(interleaved_ + "--array line:28cm --azimuths=-90:90");
  expect_bearings(raw, 23, -41);
  EXPECT_THAT(raw.err, mentions("20000 samples", "beams from 4 channels"));

  describe("all", R"("core:num_channels": 4)", "");
  scratch_.write("all.wav", wav(wav_format(1, 16, 8), chunk("data", scratch_.read("all.cs16"))));
  const std::pair<std::string, std::string> forms[] = {{"all.sigmf-meta", "all.sigmf-meta"},
                                                       {"all.wav", "all.wav"},
                                                       {"ch?.cs16", "ch0.cs16"},
                                                       {"ch?.cs16 --channel-files --channels 4", "ch0.cs16"},
                                                       {"- --format cs16 --channels 4 < all.cs16", "-"}};
  for (const auto& [input, name] : forms) {
    const Outcome outcome = scan(input + tuned_ + "--array line:28cm --azimuths=-90:90");
    ASSERT_EQ(outcome.hits().size(), 2) << input << outcome.err;
    EXPECT_EQ(outcome.hits()[0].text.at("recording"), name);
    for (const int hit : {0, 1}) EXPECT_EQ(outcome.hits()[hit].number, raw.hits()[hit].number) << input;
  }
}

TEST_F(Beams, AFilesOwnCountOfChannelsIsHeeded) {
  record(line_, 23, -41);
  describe("all", R"("core:num_channels": 4)", "");
  EXPECT_THAT(scan("all.sigmf-meta --channels 5" + tuned_).err, mentions("has 4 channel", "read as 5"));
  for (const std::string name : {"ch0", "ch1", "ch2", "ch3"}) describe(name, R"("core:num_channels": 1)", "");
  expect_bearings(scan("ch?.sigmf-meta --channels 4 --array line:0.28" + tuned_), 23, -41);
  EXPECT_THAT(scan(interleaved_ + "--center 500k --array line:0.28").err, mentions("wavelengths", "centre"));
}

TEST_F(Beams, RecordingsWithChannelsOfTheirOwnStayApart) {
  record(line_, 23, -41);
  describe("all", R"("core:num_channels": 4)", "");
  EXPECT_EQ(scan("all.sigmf-meta all.sigmf-data --array line:0.28" + tuned_).hits().size(), 4);
  const Outcome raw = scan("all.cs16 all.cs16 all.cs16 " + interleaved_ + "--array line:0.28");
  EXPECT_EQ(raw.hits().size(), 8);
  EXPECT_THAT(raw.err, mentions("add --channel-files"));
}

TEST_F(Beams, ACircleSeesAllAround) {
  Places circle;
  for (int m = 0; m < 5; ++m)
    circle.emplace_back(0.2 * std::sin(72 * m * kDegree), 0.2 * std::cos(72 * m * kDegree));
  record(circle, 77, 203);
  expect_bearings(scan("ch?.cs16 --array circle:0.2 --azimuths 0:360" + tuned_), 77, 203);
}

TEST_F(Beams, PositionsComeFromYamlOrTheCommandLine) {
  record({{0, 0}, {0.25, 0.05}, {-0.1, 0.3}, {0.1, -0.2}}, 130, 310);
  scratch_.write("site.yaml",
                 "beams:\n  array: [[0, 0], [0.25, 0.05], [-0.1, 0.3], [0.1, -0.2]]\n  azimuths: 0:360\n");
  const Outcome outcome = scan(interleaved_ + "-c site.yaml");
  expect_bearings(outcome, 130, 310);
  EXPECT_EQ(scan(interleaved_ + "--array 0:0,0.25:0.05,-0.1:0.3,0.1:-0.2 --azimuths 0:360").out, outcome.out);
}

TEST_F(Beams, WeightsAreAppliedAsTheyStand) {
  record(line_, 30, -30);
  Samples weights;
  for (const double azimuth_deg : {-30, 0, 30}) {
    for (const auto factor : response(line_, azimuth_deg)) weights.push_back(conj(factor));
  }
  scratch_.write("w.npy", npy("<c16", "3, 4", encode(weights, "cf64_le")));
  const Outcome outcome = scan("ch?.cs16 -t code.cf32 --weights w.npy");
  ASSERT_THAT(outcome.each("beam"), ElementsAre(2, 0)) << outcome.err;
  EXPECT_FALSE(outcome.hits().front().number.contains("azimuth_deg"));
}

TEST_F(Beams, CorrectionsUndoEachChannelsError) {
  const Samples errors{1, std::polar(2.0, 100 * kDegree), std::polar(0.5, -45 * kDegree),
                       std::polar(1.0, 170 * kDegree)};
  Samples first = response(line_, 23);
  Samples second = response(line_, -41);
  for (int m = 0; m < 4; ++m) {
    first[m] *= errors[m];
    second[m] *= errors[m];
  }
  record(first, second);
  const std::string options = interleaved_ + "--array line:0.28 --azimuths 90";
  expect_bearings(scan(options + " --corrections 0:0,-6:-100,6:45,0:-170"), 23, -41);
  EXPECT_THAT(scan(options).each("azimuth_deg").at(0), testing::Not(DoubleNear(23, 5)));
}

TEST_F(Beams, WithoutThemEachChannelIsSearchedAlone) {
  record(Samples{0, 0, 1}, Samples{1, 1, 0});
  const Outcome outcome = scan("ch?.cs16 --channel-files -t code.cf32 --scores s.npy");
  ASSERT_THAT(outcome.starts(), ElementsAre(3000, 14'000, 14'000)) << outcome.err;
  EXPECT_THAT(outcome.each("channel"), ElementsAre(2, 0, 1));
  EXPECT_THAT(outcome.err, mentions("1 recording", "1 row x 3 channels"));
  EXPECT_THAT(scratch_.read("s.rows.json"), mentions(R"("offset_hz":0,"channel":2,"first_column":0})"));
  EXPECT_THAT(scan("all.cs16 --channels 3 -t code.cf32 --count 9k --threshold 0.99").err,
              mentions("near miss is code at sample 3000", "channel 2"));
}

TEST_F(Beams, ScoresGoSearchBySearchThenBeamByBeam) {
  record(line_, 30, -30);
  scratch_.write("site.yaml", "searches: [{name: a}, {name: b}]\n");
  ASSERT_EQ(
      scan("ch?.cs16 -c site.yaml --array line:0.28 --azimuths=-30:30:30 --scores s.npy" + tuned_).status, 0);
  EXPECT_THAT(scratch_.read("s.rows.json"),
              mentions(R"("b","template":"code","offset_hz":0,"beam":2,"azimuth_deg":30,)"));
  constexpr int kColumns = 20'000 - kCodeLength + 1;
  const std::vector<float> scores = read_scores("s.npy");
  ASSERT_EQ(scores.size(), 6 * kColumns);
  for (int row = 0; row < 6; ++row) {
    EXPECT_EQ(scores[row * kColumns + 3000] > 0.8, row % 3 == 2) << row;
    EXPECT_EQ(scores[row * kColumns + 14'000] > 0.8, row % 3 == 0) << row;
  }
}

TEST_F(Beams, ShardsOfChannelFilesJoinedEqualTheWhole) {
  record(line_, 23, -41);
  const std::string options = "ch?.cs16 --array line:0.28 --start 7" + tuned_;
  std::string joined;
  for (int shard = 0; shard < 3; ++shard) joined += scan(fmt::format("{} --shard {}/3", options, shard)).out;
  const Outcome whole = scan(options);
  EXPECT_THAT(whole.starts(), ElementsAre(3000, 14'000));
  EXPECT_EQ(joined, whole.out);
}

TEST_F(Beams, AWrongChannelCountIsNamed) {
  record(line_, 0, 0);
  scratch_.write("w.npy", npy("<c8", "4, 3", encode(Samples(12, 1))));
  describe("all", R"("core:num_channels": 4)", "");
  EXPECT_THAT(refused("all.cs16 --channels 3" + tuned_), mentions("all.cs16", "3 channels", "--count 26666"));
  EXPECT_THAT(shell("cat all.cs16 | iqgrep scan - --format cs16 --channels 3" + tuned_).err,
              mentions("truncated", "3-channel", "--channels"));
  EXPECT_THAT(refused("all.cs16 --channels 65" + tuned_), mentions("--channels", "limit"));
  EXPECT_THAT(refused("all.cs16 --array line:1" + tuned_),
              mentions("all.cs16", "--channels N", "one file per channel"));
  EXPECT_THAT(refused(interleaved_ + "--array 0:0,1:0"), mentions("2 positions", "4 channels"));
  EXPECT_THAT(refused(interleaved_ + "--array line:1 --corrections 0:0"),
              mentions("1 correction", "4 channels"));
  EXPECT_THAT(refused(interleaved_ + "--weights w.npy"),
              mentions("w.npy", "[4, 3]", "[beams, 4]", "transposed"));
  EXPECT_THAT(refused("ch?.cs16 --channel-files --channels 5" + tuned_),
              mentions("--channels is 5", "4 channel files"));
  EXPECT_THAT(refused("air.cf32 -t all.sigmf-meta"), mentions("all.sigmf-meta", "4 channels", "template"));
}

TEST_F(Beams, ChannelFilesMustAgree) {
  record(line_, 0, 0);
  scratch_.write("short.cs16", scratch_.read("ch1.cs16").substr(0, 40'000));
  describe("ch0", R"("core:sample_rate": 1e6)", R"({"core:frequency": 5e8})");
  describe("ch1", R"("core:sample_rate": 2e6)", R"({"core:frequency": 6e8})");
  describe("all", R"("core:num_channels": 4)", "");
  const auto mistake = [&](const std::string& files) {
    return refused(files + " --channel-files -t code.cf32");
  };
  EXPECT_THAT(mistake("ch0.cs16 short.cs16"),
              mentions("lengths", "20000 in ch0.cs16", "short.cs16", "--count 10000"));
  EXPECT_EQ(scan("ch0.cs16 short.cs16 --channel-files -t code.cf32 --count 10000").status, 0);
  EXPECT_THAT(mistake("ch0.cs16 air.cf32"), mentions("ci16_le in ch0.cs16", "cf32_le in air.cf32"));
  EXPECT_THAT(mistake("ch?.sigmf-meta"), mentions("1000000 Hz in ch0", "2000000 Hz in ch1", "--rate"));
  EXPECT_THAT(mistake("ch?.sigmf-meta --rate 1M"),
              mentions("500000000 Hz in ch0", "600000000 Hz in ch1", "--center"));
  EXPECT_THAT(mistake("ch0.sigmf-meta ./ch0.sigmf-data"), mentions("same file"));
  EXPECT_THAT(mistake("ch0.cs16 all.sigmf-meta"), mentions("all.sigmf-meta", "4 channels"));
  EXPECT_THAT(mistake("ch0.cs16 -"), mentions("standard input", "pipe", "--channels N"));
  EXPECT_THAT(mistake("$(seq 65)"), mentions("65 channel files", "limit"));
  ASSERT_EQ(shell("mkfifo pipe.cs16").status, 0);
  EXPECT_THAT(refused("ch0.cs16 pipe.cs16 --array line:1" + tuned_), mentions("pipe.cs16: a pipe"));
  EXPECT_THAT(refused("absent.cs16 ch?.cs16 --array line:1" + tuned_),
              mentions("absent.cs16", "No such file"));
}

TEST_F(Beams, AnArrayNeedsACentreFrequency) {
  record(line_, 23, -41);
  const std::string options = " --channels 4 -t code.cf32 --array line:0.28 --azimuths 90 --offsets 0";
  EXPECT_THAT(refused("all.cs16" + options), mentions("all.cs16", "centre frequency", "unknown", "--center"));
  EXPECT_THAT(refused("all.cs16 --center 0" + options), mentions("centre frequency", "0 Hz", "--center"));
  describe("all", R"("core:sample_rate": 1e6)", R"({"core:frequency": 5e8}, {"core:sample_start": 9000})");
  EXPECT_THAT(refused("all.sigmf-meta" + options), mentions("from sample 9000", "unknown", "--center"));
}

TEST_F(Beams, AnArrayTakesEachRunsOwnCentre) {
  // At half the frequency, the antennas are half as many wavelengths apart.
  record(response(line_, 23), response(line_of(4, 0.14), -41));
  describe("all", R"("core:sample_rate": 1e6)",
           R"({"core:frequency": 5e8}, {"core:sample_start": 9000, "core:frequency": 2.5e8})");
  expect_bearings(
      scan("all.sigmf-meta --channels 4 -t code.cf32 --array line:0.28 --azimuths 90 --offsets 0"), 23, -41);
}

TEST_F(Beams, OptionsThatDoNotGoTogetherAreNamed) {
  record(line_, 0, 0);
  EXPECT_THAT(refused(interleaved_ + "--azimuths 60"), mentions("--azimuths needs --array"));
  EXPECT_THAT(refused(interleaved_ + "--corrections 0:0"),
              mentions("--corrections needs --array or --weights"));
  EXPECT_THAT(refused(interleaved_ + "--array line:1 --weights w.npy"), mentions("--array", "--weights"));
  EXPECT_THAT(refused(interleaved_ + "--array line:1 --azimuths 0:90:0.01"), mentions("limit", "1024"));
}

TEST_F(Beams, AnOutputReplacesNeitherWeightsNorAChannel) {
  record(line_, 0, 0);
  scratch_.write("w.npy", npy("<c8", "4,", encode(Samples(4, 1))));
  EXPECT_THAT(refused(interleaved_ + "--weights w.npy --scores w.npy"), mentions("would replace"));
  scratch_.write("in.jsonl", scratch_.read("ch1.cs16"));
  scratch_.write("b.sigmf-meta", sigmf(R"("core:datatype": "ci16_le", "core:dataset": "in.jsonl")"));
  EXPECT_THAT(refused("ch0.cs16 b.sigmf-meta --channel-files -o in.jsonl" + tuned_),
              mentions("would replace"));
}

}  // namespace
}  // namespace iqgrep
