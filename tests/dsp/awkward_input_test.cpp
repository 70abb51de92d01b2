#include <gmock/gmock.h>

#include <cmath>
#include <numbers>

#include "tests/support/scanning.hpp"

// Everything here runs under default settings.

namespace iqgrep::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

class AwkwardInput : public EngineTest {
 protected:
  Signals signals{2};
  Wave h = signals.code(1024);
  Search search = search_for({h});
};

TEST_P(AwkwardInput, BurstsOnTheFirstAndLastSample) {
  for (const int count : {2048, 5000, 65536, 70'001}) {
    Wave x = signals.noise(count);
    plant(x, h, 0);
    plant(x, h, count - 1024);
    EXPECT_THAT(scan(x, search).samples(), ElementsAre(0, count - 1024));
  }
}

TEST_P(AwkwardInput, ARecordingThatIsTheTemplate) {
  for (const int length : {2, 13, 1024, 5000}) {
    Wave same = signals.code(length);
    for (auto& sample : same) sample += 0.5;
    const Outcome outcome = scan(same, search_for({same}));
    ASSERT_THAT(outcome.samples(), ElementsAre(0)) << length;
    EXPECT_NEAR(outcome.detections[0].score, 1, 1e-9);
    EXPECT_EQ(outcome.detections[0].offset, 0);
  }
}

TEST_P(AwkwardInput, ARecordingShorterThanTheTemplate) {
  for (const int count : {0, 1, 1023}) {
    const Outcome outcome = scan(Wave(h.begin(), h.begin() + count), search);
    EXPECT_THAT(outcome.detections, IsEmpty());
    EXPECT_EQ(outcome.report.samples, count);
  }
  const Wave shorter = signals.code(200);
  EXPECT_THAT(scan(shorter, search_for({h, shorter})).samples(), ElementsAre(0));
}

TEST_P(AwkwardInput, NoNoiseAtAll) {
  Wave tapered = signals.code(1024, 4);
  for (int k = 0; k < 1024; ++k) tapered[k] *= std::pow(std::sin(std::numbers::pi * k / 1024), 4);
  for (const Wave& waveform : {h, tapered, signals.code(64)}) {
    Wave x(40'000);
    for (const int at : {3000, 4100, 30'000}) plant(x, waveform, at);
    const Outcome outcome = scan(x, search_for({waveform}));
    EXPECT_THAT(outcome.samples(), ElementsAre(3000, 4100, 30'000));
    for (const Detection& detection : outcome.detections) {
      EXPECT_NEAR(detection.score, 1, 1e-9);
      EXPECT_TRUE(std::isfinite(detection.snr_db));
    }
  }
}

TEST_P(AwkwardInput, AWeakBurstSoonAfterAMuchLouderOne) {
  for (const double louder_db : {80, 140}) {
    for (const int gap : {0, 10, 200, 1500}) {
      Wave x = signals.noise(30'000);
      plant(x, h, 9300, 0.5 * std::pow(10, louder_db / 20));
      plant(x, h, 10'324 + gap, 0.5);
      EXPECT_THAT(scan(x, search).samples(), ElementsAre(9300, 10'324 + gap)) << louder_db;
    }
  }
}

TEST_P(AwkwardInput, StretchesOfZerosOfAlmostNothingAndOfOneConstant) {
  for (const Wave& stretch : {Wave(20'000), Wave(20'000, 1e-20), signals.noise(20'000, 1e-20),
                              Wave(20'000, {0.3, -2}), Wave(70'000, {5, 5}), Wave(1500)}) {
    Wave x = signals.noise(100'000);
    std::ranges::copy(stretch, x.begin() + 10'000);
    plant(x, h, 5000);
    plant(x, h, 95'000);
    EXPECT_THAT(scan(x, search).samples(), ElementsAre(5000, 95'000)) << stretch.size() << stretch[0];
    EXPECT_THAT(scan(stretch, search).detections, IsEmpty());
  }
}

TEST_P(AwkwardInput, AConstantIsAllDcEvenToATemplateThatIsConstantToo) {
  for (const int length : {100, 3000}) {
    for (const std::complex<double> value : {std::complex(0.3, -0.7), {1e-20, 0}, {123.456, 7e-3}}) {
      const Outcome outcome = scan(Wave(20'000, value), search_for({Wave(length, 1)}));
      EXPECT_THAT(outcome.detections, IsEmpty()) << length << value;
      EXPECT_THAT(outcome.report.near_misses, IsEmpty()) << length << value;
    }
  }
}

TEST_P(AwkwardInput, NanAndInfinityAreZeroedAndCountedOnce) {
  Wave x = signals.noise(300'000);
  plant(x, h, 20'000);
  plant(x, h, 131'000);
  x[20'500] = {NAN, 0};
  x[19'000] = {1, INFINITY};
  x[131'071] = {-INFINITY, NAN};
  std::fill_n(x.begin() + 200'000, 3000, NAN);
  Engine engine = GetParam();
  engine.block_size = 1;
  const Outcome outcome = scan(x, search, engine);
  ASSERT_THAT(outcome.samples(), ElementsAre(20'000, 131'000));
  EXPECT_EQ(outcome.report.non_finite, 3003);
  x[20'500] = 0;
  EXPECT_NEAR(outcome.detections[0].score, reference_score(x, h, 20'000, outcome.detections[0].offset), 1e-6);
}

TEST_P(AwkwardInput, AnyScaleOfRecordingOrTemplate) {
  Wave x = signals.noise(20'000);
  plant(x, h, 7000, 0.5);
  for (auto& sample : x) sample += 3;
  const Detection plain = scan(x, search).detections.at(0);
  for (const double recording : {1e-22, 1.0, 1e22}) {
    for (const double waveform : {1e-22, 1.0, 1e22}) {
      const Outcome outcome = scan(scaled(x, recording), search_for({scaled(h, waveform)}));
      ASSERT_THAT(outcome.samples(), ElementsAre(7000)) << recording << " " << waveform;
      EXPECT_NEAR(outcome.detections[0].score, plain.score, 1e-5);
      EXPECT_NEAR(outcome.detections[0].threshold, plain.threshold, 1e-5);
      EXPECT_NEAR(outcome.detections[0].power_dbfs, plain.power_dbfs + 20 * std::log10(recording), 1e-3);
    }
  }
}

TEST_P(AwkwardInput, RandomBitsReadAsFloats) {
  Wave x(30'000);
  for (auto& sample : x) {
    const auto bits = [&] {
      return std::bit_cast<float>(static_cast<std::uint32_t>(signals.between(0, 0xFFFFFFFF)));
    };
    sample = {bits(), bits()};
  }
  const Outcome outcome = scan(x, search);
  EXPECT_THAT(outcome.detections, IsEmpty());
  EXPECT_GT(outcome.report.non_finite, 0);
}

TEST_P(AwkwardInput, RepeatsBackToBack) {
  for (const double gain : {0.5, 3.0, 100.0}) {
    Wave x = signals.noise(40'000);
    std::vector<std::int64_t> truth;
    for (int i = 0; i < 30; ++i) plant(x, h, truth.emplace_back(3333 + 1024 * i), gain);
    EXPECT_EQ(scan(x, search).samples(), truth) << gain;
  }
}

TEST_P(AwkwardInput, AStrongCodeMidwayBetweenTwoRows) {
  search.offsets = {-3.0 / 1024, 3.0 / 1024};
  for (const double gain : {1.0, 100.0, 1e4}) {
    Wave x = signals.noise(20'000);
    plant(x, h, 8191, gain, 0.75 / 1024);
    const Outcome outcome = scan(x, search);
    ASSERT_THAT(outcome.samples(), ElementsAre(8191)) << gain;
    EXPECT_NEAR(outcome.detections[0].offset * 1024, 0.75, gain > 1 ? 0.002 : 0.05);
    EXPECT_NEAR(outcome.detections[0].score, gain * gain / (gain * gain + 1), gain > 1 ? 1e-4 : 0.05);
  }
}

IQGREP_ON_ALL_ENGINES(AwkwardInput);

}  // namespace
}  // namespace iqgrep::testing
