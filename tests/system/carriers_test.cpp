#include <fmt/core.h>

#include <algorithm>
#include <numbers>

#include "tests/system/command.hpp"

namespace iqgrep {
namespace {

using testing::ElementsAre;

struct Tone {
  double offset_hz;
  double drift_hz_per_s;
  double amplitude;
};

class Carriers : public Program {
 protected:
  static constexpr double kRate = 48'000;
  static constexpr int kSize = 2048;
  static constexpr int kDwell = 8 * kSize;  // The air holds three, and some samples more.
  static constexpr Tone kTones[] = {{-9000, 150, 0.02}, {1234.5, -80, 0.06}, {15'000, 0, 0.02}};

  Carriers() {
    for (const auto& [offset_hz, drift_hz_per_s, amplitude] : kTones) {
      for (int n = 0; n < std::ssize(air_); ++n) {
        const double t = n / kRate;
        air_[n] += std::polar(amplitude, 2 * std::numbers::pi * (offset_hz + drift_hz_per_s * t / 2) * t);
      }
    }
    save_air();
  }

  const std::string search_ = " --rate 48k --carrier 2Ki --drifts 200 --integrate 8 ";
};

TEST_F(Carriers, GiveTheirOffsetAndDriftInEachDwell) {
  const Outcome outcome = scan("air.cf32 --center 1M" + search_);
  const std::vector<Fields> hits = outcome.hits();
  ASSERT_EQ(hits.size(), 9) << outcome.out << outcome.err;
  for (int dwell = 0; dwell < 3; ++dwell) {
    for (const Tone& tone : kTones) {
      const double offset_hz = tone.offset_hz + tone.drift_hz_per_s * dwell * kDwell / kRate;
      const auto hit = std::ranges::find_if(hits, [&](const Fields& fields) {
        return fields.number.at("sample") == dwell * kDwell &&
               std::abs(fields.number.at("offset_hz") - offset_hz) < 5;
      });
      ASSERT_NE(hit, hits.end()) << offset_hz << '\n' << outcome.out;
      EXPECT_EQ(hit->text.at("template"), "carrier");
      EXPECT_EQ(hit->number.at("length"), kDwell);
      EXPECT_NEAR(hit->number.at("frequency_hz"), 1e6 + offset_hz, 5);
      EXPECT_NEAR(hit->number.at("drift_hz_per_s"), tone.drift_hz_per_s, 25);
      const double density = 2 * 0.08 * 0.08 / kRate;
      EXPECT_NEAR(hit->number.at("cn0_dbhz"), 10 * std::log10(tone.amplitude * tone.amplitude / density),
                  1.5);
    }
  }
  EXPECT_THAT(outcome.err, mentions("for carriers in", "carrier: 9 hits", "last 10848 samples", "blocks"));
}

TEST_F(Carriers, AreReportedOnlyWithinTheOffsets) {
  EXPECT_THAT(scan("air.cf32 --offsets 15k+-1k" + search_).starts(), ElementsAre(0, kDwell, 2 * kDwell));
  scratch_.write("air.f32", encode(air_, "rf32_le"));
  const std::vector<double> offsets = scan("air.f32" + search_).each("offset_hz");
  EXPECT_EQ(offsets.size(), 9);
  EXPECT_THAT(offsets, testing::Each(testing::Gt(0)));
}

TEST_F(Carriers, ShareAPipesOnePassWithTemplates) {
  const std::string pipe = "cat air.cf32 | iqgrep scan - --format cf32";
  const Outcome both = shell(pipe + " -t code.cf32" + search_);
  std::string templates;
  std::string carriers;
  std::istringstream lines(both.out);
  for (std::string line; std::getline(lines, line);)
    (line.find("carrier") == std::string::npos ? templates : carriers) += line + '\n';
  EXPECT_EQ(both.hits().size(), 12) << both.err;
  EXPECT_TRUE(std::ranges::is_sorted(both.starts()));
  EXPECT_EQ(templates, shell(pipe + " -t code.cf32 --rate 48k").out);
  EXPECT_EQ(carriers, shell(pipe + search_).out);
  EXPECT_THAT(both.err, mentions("1 template and carriers"));
}

TEST_F(Carriers, ShardsJoinedEqualTheWhole) {
  const std::string options = "air.cf32 -t code.cf32 --start 5" + search_;
  std::string joined;
  for (int shard = 0; shard < 4; ++shard) joined += scan(fmt::format("{} --shard {}/4", options, shard)).out;
  const Outcome whole = scan(options);
  EXPECT_EQ(whole.hits().size(), 12);
  EXPECT_EQ(joined, whole.out);
}

TEST_F(Carriers, ScoresHoldASpectrumForEachDriftAndDwell) {
  ASSERT_EQ(scan("air.cf32 --scores s.npy" + search_ + "--drifts 0:150:150").status, 0);
  EXPECT_THAT(scratch_.read("s.rows.json"),
              mentions(R"("template":"carrier","drift_hz_per_s":0,"first_column":0})"));
  const std::vector<float> scores = read_scores("s.npy");
  ASSERT_EQ(scores.size(), 2 * 3 * kSize);
  const auto score_at = [&](int row, int dwell, double offset_hz) {
    return scores[(3 * row + dwell) * kSize + kSize / 2 + std::lround(offset_hz / kRate * kSize)];
  };
  EXPECT_GT(score_at(0, 2, 15'000), 20);
  EXPECT_GT(score_at(1, 0, -9000), 1.5 * score_at(0, 0, -9000));
  EXPECT_LT(score_at(0, 2, -15'000), 4);
}

TEST_F(Carriers, ThatAreMissedGiveTheirDrift) {
  const Outcome outcome = scan("air.cf32 --threshold 1e5" + search_);
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, mentions("near miss is carrier", "drift -", "Hz/s"));
}

TEST_F(Carriers, WarnOfAShortRecording) {
  const Outcome none = scan("air.cf32 --count 2000" + search_);
  EXPECT_EQ(none.status, 1);
  EXPECT_THAT(none.err, mentions("2000 samples are shorter than one FFT of 2048"));
  EXPECT_THAT(scan("air.cf32 --count 6Ki" + search_).err, mentions("only 3 block(s)"));
}

TEST_F(Carriers, MistakesAreNamed) {
  const std::pair<std::string, const char*> cases[] = {
      {"--carrier 63", "at least 64"},
      {"--carrier 32Mi", "limit"},
      {"--drifts 1M", "limit is 562500 Hz/s"},
      {"--drifts 5Hz", "Hz/s"},
      {"--offsets 0:5k:100", "no step"},
      {"--threshold 0.5", "above 1"},
      {"--period 1ms", "--period is for templates"},
      {"--guard 100", "--guard is for templates"},
      {"-t code.cf32 --threshold 5", "two searches in a YAML file"}};
  for (const auto& [options, cause] : cases)
    EXPECT_THAT(refused("air.cf32" + search_ + options), mentions(cause));
  EXPECT_THAT(refused("air.cf32 --carrier 1024"), mentions("air.cf32", "--carrier", "--rate"));
  EXPECT_THAT(refused("air.cf32 -t code.cf32 --drifts 5"), mentions("--drifts needs --carrier"));
  EXPECT_THAT(trouble("iqgrep bench --integrate 5"), mentions("--integrate needs --carrier"));
}

}  // namespace
}  // namespace iqgrep
