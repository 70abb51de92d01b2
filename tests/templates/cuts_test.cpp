#include <numbers>

#include "tests/system/command.hpp"

namespace iqgrep {
namespace {

using testing::ElementsAre;

using Cuts = Program;

TEST_F(Cuts, BySamplesOrByTimeTakeTheRecordingsFacts) {
  scratch_.write("air.bin", std::string(6, 'x') + encode(air_, "ci16_le"));
  const std::string options = "air.bin --format ci16 --rate 1M --header-bytes 6 -t ./air.bin@";
  const Outcome outcome = scan(options + "1000+512");
  ASSERT_EQ(outcome.starts(), starts_) << outcome.err;
  EXPECT_NEAR(outcome.each("score").front(), 1, 1e-6);
  EXPECT_EQ(outcome.hits().front().text.at("template"), "air@1000+512");
  for (const std::string cut : {"1ms+512us", "1e+3+512"})
    EXPECT_EQ(scan(options + cut).each("score"), outcome.each("score"));
  EXPECT_THAT(scan(options + "1000+512 --start 2k").starts(), ElementsAre(29'999, 50'001));

  EXPECT_THAT(refused("air.cf32 --format cf32 -t air.bin@1000+512"), mentions("air.bin", "format="));
  EXPECT_EQ(scan("air.cf32 -t air.bin@1000+512:format=ci16,header-bytes=6").starts(), starts_);
}

TEST_F(Cuts, LoseTheRecordingsDcAndKeepTheirOwnMean) {
  Samples burst = random_code();
  for (auto& sample : burst) sample += 0.2;
  Samples clean(20'000);
  std::ranges::copy(burst, clean.begin() + 9000);
  scratch_.write("clean.cf32", encode(clean));
  for (auto& sample : clean) sample += std::complex(0.3, -0.4);
  scratch_.write("biased.cf32", encode(clean));
  const auto perfect = testing::Contains(testing::DoubleNear(1, 1e-5));
  EXPECT_THAT(scan("clean.cf32 -t biased.cf32@9000+512").each("score"), perfect);
  EXPECT_THAT(scan("biased.cf32 -t biased.cf32@9000+512 --keep-dc --threshold 0.99").each("score"), perfect);
}

TEST_F(Cuts, TakeOneChannel) {
  Samples both = noise(2 * air_.size());
  for (std::size_t i = 0; i < air_.size(); ++i) both[2 * i + 1] = air_[i];
  scratch_.write("both.cf32", encode(both));
  const std::string options = "both.cf32 --channels 2 -t both.cf32@1000+512";
  const Outcome outcome = scan(options + ":channel=1");
  EXPECT_EQ(outcome.starts(), starts_);
  EXPECT_THAT(outcome.each("channel"), testing::Each(1));
  EXPECT_THAT(scan(options).each("channel"), ElementsAre(0));
  EXPECT_THAT(refused(options + ":channel=2"), mentions("no channel 2"));
  EXPECT_THAT(refused("air.cf32 -t both.cf32:channels=2"), mentions("channel=0"));
}

TEST_F(Cuts, LeaveAPathThatLooksLikeOne) {
  scratch_.write("air.cf32@1+2", encode(code_));
  scratch_.write("me@site/c++.cf32", encode(code_));
  EXPECT_EQ(scan("air.cf32 -t air.cf32@1+2:format=cf32").starts(), starts_);
  EXPECT_EQ(scan("air.cf32 -t me@site/c++.cf32").starts(), starts_);
  EXPECT_EQ(scan("air.cf32 -t me@site/c++.cf32@0+500").starts(), starts_);
}

TEST_F(Cuts, MistakesAreNamed) {
  const std::pair<std::string, const char*> cases[] = {{"59900+512", "60000"},     {"5+1", "at least 2"},
                                                       {"1ms+1ms", "sample rate"}, {"0+2M", "limit"},
                                                       {"1000", "START+LENGTH"},   {"-5+100", "negative"}};
  for (const auto& [cut, cause] : cases)
    EXPECT_THAT(refused("air.cf32 -t air.cf32@" + cut), mentions("air.cf32", cause));
  EXPECT_THAT(refused("- --format cf32 -t -@0+100"), mentions("standard input"));
}

class OtherRates : public Program {
 protected:
  /// A millisecond's sweep through 600 kHz.
  static Samples sweep(double rate_hz, double middle_hz = 0) {
    Samples samples(std::lround(1e-3 * rate_hz));
    for (int k = 0; k < std::ssize(samples); ++k) {
      const double time = k / rate_hz;
      samples[k] = std::polar(0.5, 2 * std::numbers::pi * (3e8 * time + middle_hz - 300e3) * time);
    }
    return samples;
  }
};

TEST_F(OtherRates, ComeFromANameOnlyBesideACentre) {
  plant(sweep(1e6), 12'345);
  save_air();
  scratch_.write("sweep_500k.cf32", encode(sweep(1e6)));
  scratch_.write("g001_433.92M_2400k.cf32", encode(sweep(2.4e6)));
  for (const std::string name : {"sweep_500k.cf32", "g001_433.92M_2400k.cf32"}) {
    const Outcome outcome = scan("air.cf32 --rate 1M -t " + name);
    EXPECT_THAT(outcome.starts(), ElementsAre(12'345)) << name;
    EXPECT_THAT(outcome.each("length"), ElementsAre(1000)) << name;
  }
}

TEST_F(OtherRates, AreResampledWithNoShift) {
  plant(sweep(1e6), 12'345);
  save_air();
  for (const int rate_hz : {768'000, 2'400'000}) {
    scratch_.write("sweep.cf32", encode(sweep(rate_hz)));
    const Outcome outcome = scan("air.cf32 --rate 1M -t sweep.cf32:rate=" + std::to_string(rate_hz));
    ASSERT_THAT(outcome.starts(), ElementsAre(12'345)) << outcome.err;
    EXPECT_EQ(outcome.each("length").front(), 1000);
    EXPECT_GT(outcome.each("score").front(), 0.94);
    EXPECT_THAT(outcome.err, testing::Not(mentions("outside")));
  }
}

TEST_F(OtherRates, TellOfEnergyOutsideTheBand) {
  scratch_.write("edge.cf32", encode(sweep(4e6, 500e3)));
  scratch_.write("beyond.cf32", encode(sweep(4e6, 1e6)));
  const Outcome outcome = scan("air.cf32 --rate 1M -t edge.cf32:rate=4M");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, testing::ContainsRegex("edge.cf32: 5.% of its energy lies outside"));
  EXPECT_THAT(refused("air.cf32 --rate 1M -t beyond.cf32:rate=4M"), mentions("beyond.cf32", "outside"));
  EXPECT_THAT(refused("air.cf32 --rate 1M -t code.cf32:rate=1"), mentions("code.cf32", "limit"));
}

}  // namespace
}  // namespace iqgrep
