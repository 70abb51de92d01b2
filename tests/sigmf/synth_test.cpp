#include <cstring>

#include "tests/sigmf/sigmf_program.hpp"

namespace iqgrep {
namespace {

using testing::DoubleNear;
using testing::Each;
using testing::ElementsAre;
using testing::Pointwise;

class Synth : public SigmfProgram {
 protected:
  /// Checks that a scan finds just the truth, and returns what it found.
  Outcome expect_truth(const std::string& synth, const std::string& search) {
    SCOPED_TRACE(synth);
    succeed(make_ + synth);
    const Meta truth = meta("made.sigmf-meta");
    Outcome found = succeed("iqgrep scan made.sigmf-meta " + search);
    EXPECT_EQ(found.each("sample"), truth.numbers("core:sample_start"));
    EXPECT_THAT(found.each("snr_db"), Pointwise(DoubleNear(1), truth.numbers("iqgrep:snr_db")));
    const double bin_hz = truth.global.number.at("core:sample_rate") / kCodeLength;
    EXPECT_THAT(found.each("offset_hz"),
                Pointwise(DoubleNear(bin_hz / 10), truth.numbers("iqgrep:offset_hz")));
    return found;
  }

  const std::string make_ = "iqgrep synth -o made.sigmf-meta ";
};

TEST_F(Synth, NeedsOnlyATemplate) {
  EXPECT_EQ(expect_truth("-t code.cf32", "-t code.cf32").hits().size(), 5);
  succeed("iqgrep scan made.sigmf-meta -t code.cf32 -o made.sigmf-meta");
  EXPECT_EQ(meta("made.sigmf-meta").annotations.size(), 10);
}

TEST_F(Synth, RepeatsABuiltInAtItsPeriod) {
  succeed(make_ + "--length 11ms --rate 2.5M -t gps-l1ca:prn=7,at=100,offset=1.5k,snr=14");
  const std::vector<double> starts = meta("made.sigmf-meta").numbers("core:sample_start");
  ASSERT_EQ(starts.size(), 10);
  EXPECT_EQ(starts.back(), 100 + 9 * 2500);
  const Outcome found = succeed("iqgrep scan made.sigmf-meta -t gps-l1ca:prn=6-8");
  EXPECT_THAT(found.starts(), ElementsAre(100));
  EXPECT_THAT(found.each("offset_hz"), ElementsAre(DoubleNear(1500, 100)));
}

TEST_F(Synth, AFixedCarrierIsFoundAtEachCentreOfARecording) {
  succeed(make_ + "--length 100k --rate 1.6M -t wmbus-t1:at=9000 -t wmbus-t1:at=70000,offset=-550k");
  scratch_.write("made.sigmf-meta", R"({"global": {"core:datatype": "cf32_le", "core:sample_rate": 1.6e6},
    "captures": [{"core:sample_start": 0, "core:frequency": 868.95e6},
                 {"core:sample_start": 50000, "core:frequency": 869.5e6}]})");
  const Outcome found = succeed("iqgrep scan made.sigmf-meta -t wmbus-t1");
  EXPECT_THAT(found.each("sample"), ElementsAre(DoubleNear(9000, 1), DoubleNear(70'000, 1)));
  EXPECT_THAT(found.each("frequency_hz"), Each(DoubleNear(868.95e6, 1000)));
}

TEST_F(Synth, PlantsWhatItIsTold) {
  scratch_.write("b.bin", encode(random_code(), "ci16_le"));
  const Outcome found = expect_truth(
      "--length 50ms -t code.cf32:at=16ms,every=10000.4,offset=-3k,snr=27 -t "
      "b.bin:at=0,format=ci16,rate=1M,snr=40",
      "-t code.cf32 -t b.bin:format=ci16 --offsets 5k");
  EXPECT_THAT(found.starts(), ElementsAre(0, 16'000, 26'000, 36'001, 46'001));
  EXPECT_THAT(meta("made.sigmf-meta").numbers("iqgrep:offset_hz"),
              ElementsAre(0, -3000, -3000, -3000, -3000));
}

TEST_F(Synth, WritesAnyDatatype) {
  for (const std::string type :
       {"cu8", "ci8", "ci16_be", "cu16_le", "ci32_le", "cu32_be", "cf32_be", "cf64_le"})
    expect_truth("--length 20k -t code.cf32:snr=55,repeats=2 --format " + type, "-t code.cf32");
  Samples real = random_code();
  for (auto& sample : real) sample = {0, sample.imag()};
  scratch_.write("real.cf32", encode(real));
  expect_truth("--length 20k -t real.cf32 --format ri16", "-t real.cf32");
  EXPECT_THAT(trouble(make_ + "-t code.cf32:snr=80 --format ci8"), mentions("ci8", "snr"));
}

TEST_F(Synth, IsRepeatableAndHasTheNoiseThatItStates) {
  succeed(make_ + "--length 40k && cp made.sigmf-data first && " + make_ +
          "--length 40k && cmp first made.sigmf-data");
  const std::string bytes = scratch_.read("first");
  std::vector<std::complex<float>> samples(40'000);
  ASSERT_EQ(bytes.size(), samples.size() * sizeof samples[0]);
  std::memcpy(samples.data(), bytes.data(), bytes.size());
  double energy = 0;
  for (const std::complex<float> sample : samples) energy += std::norm(sample);
  EXPECT_NEAR(10 * std::log10(energy / 40'000), meta("made.sigmf-meta").global.number.at("iqgrep:noise_dbfs"),
              0.1);
  succeed(make_ + "--length 40k --seed 2 && ! cmp first made.sigmf-data");
}

TEST_F(Synth, PlantsDriftingCarriers) {
  for (const std::string type : {"cf32", "ri16"}) {
    succeed(make_ + "--rate 48k --length 32Ki --carrier 2Ki:offset=9k,drift=-150,snr=25 --format " + type);
    const Outcome found = scan("made.sigmf-meta --carrier 2Ki --drifts 200 --integrate 8");
    EXPECT_THAT(found.each("offset_hz"),
                ElementsAre(DoubleNear(9000, 2), DoubleNear(9000 - 150 * 16'384 / 48e3, 2)));
    EXPECT_THAT(found.each("drift_hz_per_s"), Each(DoubleNear(-150, 10)));
    EXPECT_THAT(found.each("snr_db"), Each(DoubleNear(25, 1.2)));
    EXPECT_THAT(meta("made.sigmf-meta").numbers("iqgrep:drift_hz_per_s"), ElementsAre(-150));
  }
}

TEST_F(Synth, GivesEachSignalItsAzimuth) {
  const Outcome found = expect_truth(
      "--length 20k --array circle:0.25 --channels 5 --center 433.92M -t code.cf32:at=3k,azimuth=70,snr=36 "
      "-t code.cf32:at=9k,azimuth=215,snr=40",
      "-t code.cf32 --offsets 0 --array circle:0.25 --azimuths 0:355:5");
  EXPECT_THAT(found.each("azimuth_deg"), ElementsAre(DoubleNear(70, 2), DoubleNear(215, 2)));
}

TEST_F(Synth, RefusesWhatItCannotMakeOrWouldLose) {
  EXPECT_THAT(trouble("iqgrep synth -t code.cf32"), mentions("-o"));
  EXPECT_THAT(trouble(make_ + "-t code.cf32:at=900 --length 1000"), mentions("1412", "--length"));
  EXPECT_THAT(trouble(make_ + "-t code.cf32:offset=3M"), mentions("--rate"));
  EXPECT_THAT(trouble(make_ + "-t code.cf32:azimuth=3"), mentions("--array"));
  EXPECT_THAT(trouble(make_ + "-t code.cf32:srn=3"), mentions("srn", "snr"));
  EXPECT_THAT(trouble(make_ + "-t code.cf32:every=1"), mentions("limit"));
  EXPECT_THAT(trouble("ulimit -f 100; " + make_), mentions("cannot write"));
  save_sigmf(R"({"global": {"core:datatype": "cf32_le"}})");
  EXPECT_THAT(trouble("iqgrep synth -o rec.sigmf-meta"), mentions("did not make"));
  EXPECT_TRUE(scratch_.read("rec.sigmf-data") == encode(air_));
  succeed(make_ + "--length 100");
  EXPECT_THAT(trouble(make_ + "-t made.sigmf-meta"), mentions("replace the input"));
  succeed("ln -s made.sigmf-data copy.sigmf-data && cp made.sigmf-meta copy.sigmf-meta");
  EXPECT_THAT(trouble("iqgrep synth -o copy.sigmf-meta"), mentions("did not make"));
}

}  // namespace
}  // namespace iqgrep
