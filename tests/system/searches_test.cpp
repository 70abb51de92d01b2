#include <fmt/core.h>

#include <numbers>

#include "tests/system/command.hpp"

namespace iqgrep {
namespace {

using testing::ElementsAre;

class Searches : public Program {
 protected:
  static constexpr double kRate = 1e6;

  /// Adds other.cf32, which lies in the air at sample 10,000 and +3.3 kHz.
  Searches() {
    scratch_.write("other.cf32", encode(other_));
    plant(other_, 10'000, 3300 / kRate);
    save_air();
  }

  [[nodiscard]] double direct_score(const Samples& waveform, std::int64_t start, double offset_hz) const {
    std::complex<double> sum;
    double window_energy = 0;
    double waveform_energy = 0;
    for (int k = 0; k < std::ssize(waveform); ++k) {
      sum += air_.at(start + k) *
             conj(waveform[k] * std::polar(1.0, 2 * std::numbers::pi * offset_hz * k / kRate));
      window_energy += norm(air_.at(start + k));
      waveform_energy += norm(waveform[k]);
    }
    return norm(sum) / (window_energy * waveform_energy);
  }

  Samples other_ = random_code(300);
};

TEST_F(Searches, TheScoreFollowsFromSampleAndOffset) {
  const Outcome outcome = scan("air.cf32 --rate 1M -t other.cf32 --offsets -5k:5k --keep-dc");
  ASSERT_THAT(outcome.starts(), ElementsAre(10'000)) << outcome.err;
  const Fields hit = outcome.hits().front();
  EXPECT_NEAR(hit.number.at("offset_hz"), 3300, 300);
  EXPECT_NEAR(hit.number.at("score"), direct_score(other_, 10'000, hit.number.at("offset_hz")), 1e-6);
  EXPECT_EQ(hit.number.at("length"), 300);
  EXPECT_EQ(scan("air.cf32 --rate 1M -t other.cf32 --offsets=-5k:5k --keep-dc").out, outcome.out);
}

TEST_F(Searches, NeedNoRate) {
  const Outcome outcome = scan("air.cf32 -t code.cf32");
  EXPECT_EQ(outcome.status, 0);
  ASSERT_EQ(outcome.starts(), starts_);
  EXPECT_FALSE(outcome.hits().front().number.contains("time_s"));
  EXPECT_EQ(outcome.hits().front().number.at("offset_hz"), 0);
  EXPECT_THAT(outcome.err, mentions("searched 60000 samples", "1 template in 1 row", "code: 3 hits"));
}

TEST_F(Searches, FromYamlEqualSeparateRuns) {
  scratch_.write("site/site.yaml",
                 "input: {paths: [absent.cf32], rate: 1M}\n"
                 "searches:\n"
                 "  - {name: a, templates: [../code.cf32], threshold: 0.2}\n"
                 "  - {name: b, templates: [../other.cf32], offsets: 5k, false_alarms: 1/h}\n"
                 "output: {files: [hits.jsonl]}\n");
  const std::string a = scan("air.cf32 --rate 1M --name a -t code.cf32 --threshold 0.2").out;
  const std::string b = scan("air.cf32 --rate 1M --name b -t other.cf32 --offsets 5k --false-alarms 1/h").out;
  const Outcome both = scan("-c site/site.yaml air.cf32");
  ASSERT_EQ(both.hits().size(), 4) << both.err;
  EXPECT_EQ(both.out, std::string(a).insert(a.find('\n') + 1, b));
  EXPECT_EQ(scratch_.read("site/hits.jsonl"), both.out);
  EXPECT_LT(scan("-c site/site.yaml air.cf32 --false-alarms 1/s").hits().at(0).number.at("threshold"), 0.1);
}

TEST_F(Searches, IntegrateWhatOneRepeatMisses) {
  const Samples weak = random_code();
  scratch_.write("weak.cf32", encode(weak));
  for (int repeat = 0; repeat < 40; ++repeat) plant(weak, 123 + 1500 * repeat, 0, 0.07);
  save_air();
  EXPECT_EQ(scan("air.cf32 -t weak.cf32").status, 1);
  EXPECT_THAT(scan("air.cf32 --rate 1M -t weak.cf32 --period 1.5ms --integrate 39").starts(),
              ElementsAre(123));
}

TEST_F(Searches, ShardsJoinedEqualTheWhole) {
  const std::string options = "air.cf32 --rate 1M -t code.cf32 -t other.cf32 --offsets 5k --start 2";
  std::string joined;
  for (int shard = 0; shard < 4; ++shard) joined += scan(fmt::format("{} --shard {}/4", options, shard)).out;
  const Outcome whole = scan(options);
  EXPECT_EQ(whole.hits().size(), 4);
  EXPECT_EQ(joined, whole.out);
}

TEST_F(Searches, TheScoresFileHoldsEverySearchsRows) {
  scratch_.write("site.yaml",
                 "input: {paths: '-', format: cf32, rate: 1M, start: 500, count: 12k}\n"
                 "searches:\n"
                 "  - {name: a, templates: code.cf32, keep_dc: true}\n"
                 "  - {name: b, templates: other.cf32, offsets: '3k:4k:1k', keep_dc: true}\n");
  ASSERT_EQ(scan("-c site.yaml --scores s.npy < air.cf32").status, 0);
  constexpr int kColumns = 12'000 - 300 + 1;
  EXPECT_THAT(scratch_.read("s.npy").substr(0, 128),
              mentions("NUMPY", "'<f4'", fmt::format("(3, {})", kColumns)));
  EXPECT_THAT(scratch_.read("s.rows.json"),
              mentions(R"("first_start":500)", R"({"search":"b","template":"other","offset_hz":4000,)"));

  const std::vector<float> scores = read_scores("s.npy");
  ASSERT_EQ(scores.size(), 3 * kColumns);
  for (const int column : {0, 500, 9500, 12'000 - kCodeLength}) {
    EXPECT_NEAR(scores[column], direct_score(code_, 500 + column, 0), 1e-5);
    EXPECT_NEAR(scores[kColumns + column], direct_score(other_, 500 + column, 3000), 1e-5);
    EXPECT_NEAR(scores[2 * kColumns + column], direct_score(other_, 500 + column, 4000), 1e-5);
  }
  EXPECT_EQ(scores[kColumns - 1], 0);

  ASSERT_EQ(shell("cat air.cf32 | iqgrep scan -c site.yaml --scores piped.npy").status, 0);
  EXPECT_THAT(read_scores("piped.npy"), testing::Pointwise(testing::FloatNear(1e-6F), scores));
}

TEST_F(Searches, ThatFindNothingGiveTheBestNearMiss) {
  const Outcome outcome = scan("air.cf32 -t code.cf32 --threshold 0.99 --start 40k -o none.jsonl");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_EQ(outcome.out, "");
  EXPECT_THAT(outcome.err, mentions("near miss is code at sample 50001", "threshold 0.99"));
  EXPECT_TRUE(exists(scratch_ / "none.jsonl"));
}

TEST_F(Searches, WarnOfAShortTemplateUnlessAThresholdIsGiven) {
  scratch_.write("tiny.cf32", encode(random_code(8)));
  EXPECT_THAT(scan("air.cf32 -t tiny.cf32").err, mentions("tiny is too short", "--threshold"));
  EXPECT_THAT(scan("air.cf32 -t tiny.cf32 --threshold 0.99").err, testing::Not(mentions("too short")));
}

TEST_F(Searches, VerboseTimesTheStages) {
  EXPECT_THAT(scan("air.cf32 -t code.cf32 -v").err, mentions("stage ", " ms"));
}

TEST_F(Searches, BenchFindsWhatItPlanted) {
  const Outcome outcome = shell("iqgrep bench --samples 2M --rows 1 --length 1024 --runs 1 --json");
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.out, mentions("median_us", "planted", "found"));
}

}  // namespace
}  // namespace iqgrep
