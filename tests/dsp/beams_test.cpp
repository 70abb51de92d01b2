#include <gmock/gmock.h>

#include <algorithm>

#include "tests/support/arrays.hpp"
#include "tests/support/scanning.hpp"
#include "tests/support/tones.hpp"

namespace iqgrep::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::SizeIs;

Wave conjugated(Wave x) {
  for (auto& value : x) value = std::conj(value);
  return x;
}

class Beams : public EngineTest {
 protected:
  static std::vector<Detection> hits_in(const Channels& x, const Receiver& receiver, const Search& search) {
    return scan(x.interleaved(), search, GetParam(), receiver).detections;
  }
  std::vector<Detection> hits_in(const Channels& x, const Receiver& receiver) const {
    return hits_in(x, receiver, search_for({h}));
  }

  /// One burst from each azimuth, kApart apart.
  Channels bursts(const std::vector<Position>& positions, const std::vector<double>& azimuths,
                  double amplitude) {
    Channels x(signals, static_cast<int>(positions.size()), (azimuths.size() + 1) * kApart);
    for (std::int64_t at = 0; const double azimuth : azimuths)
      x.plant(h, at += kApart - 11, scaled(response(positions, azimuth), amplitude));
    return x;
  }

  static void expect_bearings(const std::vector<Detection>& hits, const std::vector<double>& azimuths,
                              double within) {
    ASSERT_THAT(hits, SizeIs(azimuths.size()));
    for (std::size_t i = 0; i < hits.size(); ++i) {
      EXPECT_EQ(hits[i].sample, (i + 1) * (kApart - 11));
      EXPECT_NEAR(hits[i].azimuth_deg.value(), azimuths[i], within);
    }
  }

  static constexpr std::int64_t kApart = 2500;
  Signals signals{21};
  Wave h = signals.code(512);
  const std::vector<double> ahead{-57.7, -33.3, -2.9, 11.1, 26.4, 48.8};
  const std::vector<double> all_round{13.7, 77.1, 139.4, 181.3, 254.6, 341.9};
};

TEST_P(Beams, ABurstThatNoChannelFindsIsFoundOnceWithin10Degrees) {
  for (const auto& [positions, azimuths] : {std::pair{line(8), ahead}, {circle(9, 0.7), all_round}}) {
    const Channels x = bursts(positions, azimuths, std::sqrt(8.0 / 512));
    for (const Wave& channel : x.each) EXPECT_THAT(scan(channel, search_for({h})).detections, IsEmpty());
    expect_bearings(hits_in(x, receiver_with(positions)), azimuths, 10);
  }
}

TEST_P(Beams, ABurst30DbOverTheNoiseIsFoundOnceWithinHalfADegreeInItsStrongestBeam) {
  for (const auto& [positions, azimuths] : {std::pair{line(8), ahead}, {circle(9, 0.7), all_round}}) {
    const Channels x = bursts(positions, azimuths, std::sqrt(1000));
    const Span grid = positions.size() == 8 ? Span{-90, 90, 10} : Span{0, 360, 10};
    Search search = search_for({h});
    search.keep_dc = true;
    const auto hits = hits_in(x, receiver_with(positions, grid), search);
    expect_bearings(hits, azimuths, 0.5);
    expect_bearings(hits_in(x, receiver_with(positions)), azimuths, 0.5);
    for (std::size_t i = 0; i < hits.size(); ++i) {
      const double pointing = grid.low + 10 * hits[i].beam.value();
      EXPECT_LE(degrees_apart(pointing, azimuths[i]), 5);
      const Wave beam = x.beam(conjugated(response(positions, pointing)));
      EXPECT_NEAR(hits[i].score, reference_score(beam, h, hits[i].sample, hits[i].offset), 1e-9);
      EXPECT_NEAR(hits[i].power_dbfs, 29.2, 0.9);
      EXPECT_FALSE(hits[i].channel);
    }
  }
}

TEST_P(Beams, ScoresOfEveryBeamMatchTheReference) {
  for (const int channels : {1, 5, 20}) {
    const Channels x(signals, channels, 3333);
    Receiver receiver{.channels = channels, .beams = Beamforming{.corrections = signals.noise(channels)}};
    for (int beam = 0; beam < 35; ++beam) receiver.beams->weights.push_back(signals.noise(channels));
    Search search = search_for({h});
    search.offsets = {0, 0.001, 0.001};
    search.keep_dc = true;
    const auto rows = scores(x.interleaved(), search, GetParam(), receiver);
    ASSERT_THAT(rows, SizeIs(70));
    for (const int row : {0, 37, 69}) {
      Wave weights = receiver.beams->weights[row / 2];
      for (int i = 0; i < channels; ++i) weights[i] *= receiver.beams->corrections[i];
      const Wave beam = x.beam(weights);
      for (std::size_t at = 0; at < rows[row].size(); at += 91)
        ASSERT_NEAR(rows[row][at], reference_score(beam, h, at, row % 2 * 0.001), 1e-6)
            << channels << " " << row;
    }
  }
}

TEST_P(Beams, ChannelsWithoutAnArrayAreEachSearchedAsIfAlone) {
  Channels x(signals, 3, 20'000);
  x.plant(h, 4000, {1, 0, 3});
  x.plant(h, 4300, {0, 2, 0});
  x.plant(Wave(20'000, 1), 0, {5, {0, -7}, 0});
  x.each[1][9000] = NAN;
  Search search = search_for({h});
  search.guard = 1000;
  const Outcome together = scan(x.interleaved(), search, GetParam(), {.channels = 3});
  EXPECT_EQ(together.report.non_finite, 1);
  ASSERT_THAT(together.samples(), ElementsAre(4000, 4000, 4300));
  for (std::size_t i = 0; const int channel : {0, 2, 1}) {
    const Detection& hit = together.detections[i++];
    EXPECT_EQ(hit.channel, channel);
    EXPECT_FALSE(hit.beam || hit.azimuth_deg);
    EXPECT_NEAR(hit.score, scan(x.each[channel], search).detections.at(0).score, 1e-6);
  }
}

TEST_P(Beams, EachChannelsDcGoesAndCorrectionsUndoItsErrors) {
  const auto positions = circle(5, 0.4);
  Channels x = bursts(positions, all_round, 1);
  Receiver receiver = receiver_with(positions);
  for (Wave& channel : x.each) {
    const std::complex<double> error = signals.code(1)[0] * (signals.between(50, 200) / 100.0);
    const std::complex<double> dc = signals.noise(1, 100)[0];
    for (auto& sample : channel) sample = sample * error + dc;
    receiver.beams->corrections.push_back(1.0 / error);
  }
  x.each[2][kApart + 100] = INFINITY;
  const auto hits = hits_in(x, receiver);
  expect_bearings(hits, all_round, 2);
  for (const Detection& hit : hits) EXPECT_GT(hit.score, 0.75);
}

TEST_P(Beams, WeightsNameTheBeamWithTheMostCorrelatedPowerWhateverTheirScale) {
  const auto positions = line(4);
  Receiver receiver{.channels = 4, .beams = Beamforming{}};
  for (const auto& [azimuth, scale] : {std::pair{-40, 1e3}, {0, 1}, {25, 1e-3}})
    receiver.beams->weights.push_back(scaled(conjugated(response(positions, azimuth)), scale));
  const auto hits = hits_in(bursts(positions, {25, -38, 3}, 100), receiver);
  ASSERT_THAT(hits, SizeIs(3));
  EXPECT_THAT((std::vector{hits[0].beam, hits[1].beam, hits[2].beam}), ElementsAre(2, 0, 1));
  EXPECT_NEAR(hits[0].power_dbfs, 20 * std::log10(100 * 4 * 1e-3), 0.1);
  EXPECT_FALSE(hits[0].azimuth_deg);
}

TEST_P(Beams, ALoudInterfererFromElsewhereDoesNotPullTheBearing) {
  const auto positions = line(8);
  Channels x = bursts(positions, {-33.3, -20.2, 48.8}, 1);
  x.plant(signals.noise(x.each[0].size(), 30), 0, response(positions, 15));
  expect_bearings(hits_in(x, receiver_with(positions)), {-33.3, -20.2, 48.8}, 0.5);
}

TEST_P(Beams, AnEchoFromElsewhereDoesNotReplaceTheDirectPath) {
  const auto positions = line(8);
  Channels x = bursts(positions, ahead, 100);
  for (std::int64_t at = 0; const double azimuth : ahead)
    x.plant(h, (at += kApart - 11) + 90, scaled(response(positions, azimuth > 0 ? -45 : 45), 50));
  expect_bearings(hits_in(x, receiver_with(positions)), ahead, 0.5);
}

TEST_P(Beams, ALoudBurstFromOutsideTheAzimuthsSearchedGetsItsOwnBearing) {
  expect_bearings(hits_in(bursts(line(8), {-70, 45}, 30), receiver_with(line(8), Span{-10, 10})), {-70, 45},
                  0.5);
}

TEST_P(Beams, OfBearingsThatLookAlikeOneThatWasSearchedAndThenTheNearestToBroadsideIsGiven) {
  const Channels behind = bursts(line(6), {150, 200}, 30);
  expect_bearings(hits_in(behind, receiver_with(line(6))), {30, -20}, 0.5);
  expect_bearings(hits_in(behind, receiver_with(line(6), Span{90, 270})), {150, 200}, 0.5);
  const auto all = hits_in(behind, receiver_with(line(6), Span{0, 360, 10}));
  expect_bearings(all, {30, 340}, 0.5);
  EXPECT_EQ(all.at(0).beam, 3);
  // With antennas a wavelength apart, sines that differ by 1 look alike.
  expect_bearings(hits_in(bursts(line(6, 1), {53.13}, 30), receiver_with(line(6, 1))), {-11.54}, 0.5);
  const std::vector<Position> northwards{{0, 0}, {0, 0.4}, {0, 0.9}};
  expect_bearings(hits_in(bursts(northwards, {40, 250}, 30), receiver_with(northwards)), {40, 110}, 0.5);
}

TEST_P(Beams, ACircleMuchSmallerThanAWavelengthIsStillACircle) {
  const auto positions = circle(5, 0.002);
  expect_bearings(hits_in(bursts(positions, all_round, 1000), receiver_with(positions)), all_round, 1);
}

TEST_P(Beams, TheWavelengthIsThatOfTheHitsOwnFrequency) {
  constexpr double kOffset = 0.3;
  Channels x(signals, 8, 6000);
  x.plant(h, 3000, scaled(response(line(8, 0.4 * (1 + 0.2 * kOffset)), 50), 30), kOffset);
  Receiver receiver = receiver_with(line(8, 0.4));
  receiver.beams->rate_over_center = 0.2;
  Search search = search_for({h});
  search.offsets = {kOffset - 0.002, kOffset + 0.002};
  const auto hits = hits_in(x, receiver, search);
  ASSERT_THAT(hits, SizeIs(1));
  EXPECT_NEAR(hits[0].azimuth_deg.value(), 50, 0.5);
}

TEST_P(Beams, IntegrationAFixedThresholdAndAGuardStillGiveOneHit) {
  Channels x(signals, 8, 6000);
  for (int repeat = 0; repeat < 8; ++repeat)
    x.plant(h, 100 + 600 * repeat, scaled(response(line(8), 22.2), 10));
  Search search = search_for({h});
  search.integration = {600, 8};
  for (int variant = 0; variant < 3; ++variant) {
    if (variant >= 1) search.threshold = 0.3;
    if (variant == 2) search.guard = 100;
    const auto hits = hits_in(x, receiver_with(line(8)), search);
    ASSERT_THAT(hits, SizeIs(1)) << variant;
    EXPECT_NEAR(hits[0].azimuth_deg.value(), 22.2, 0.1);
  }
}

class BeamsOfCarriers : public Beams {};

TEST_P(BeamsOfCarriers, EachGivesOneHitWithItsOwnBearing) {
  const Dwelling dwell{2048, 8};
  const auto positions = circle(9, 0.7);
  Channels x(signals, 9, dwell.length());
  x.plant(dwell.carrier(-300.2, 2.2, 3), 0, response(positions, 200.7));
  x.plant(dwell.carrier(400.4, -3.1, 50), 0, response(positions, 33.3));
  x.plant(dwell.carrier(410.1, 1.4, 35), 0, response(positions, 301.6));
  x.plant(Wave(dwell.length(), 1), 0, signals.noise(9, 3));
  const auto hits = hits_in(x, receiver_with(positions), dwell.search(4));
  ASSERT_THAT(hits, SizeIs(3));
  for (std::size_t i = 0; const auto [bin, azimuth, within] :
                          {std::array{-300.2, 200.7, 10.0}, {400.4, 33.3, 0.5}, {410.1, 301.6, 0.5}}) {
    EXPECT_NEAR(dwell.start_bin(hits[i]), bin, 0.3);
    EXPECT_NEAR(hits[i++].azimuth_deg.value(), azimuth, within);
  }
  const auto alone = hits_in(x, {.channels = 9}, dwell.search(4));
  ASSERT_THAT(alone, SizeIs(18));
  for (std::size_t i = 0; i < alone.size(); ++i) EXPECT_EQ(alone[i].channel, i / 2);
}

TEST_P(BeamsOfCarriers, OfTwoInOneBinTheStrongerGivesTheBearing) {
  const Dwelling dwell{1024, 8};
  Channels x(signals, 8, 10 * dwell.length());
  x.plant(dwell.carrier(100.2, 0, 35, 10), 0, response(line(8), 41.3));
  x.plant(dwell.carrier(100.33, 0, 32, 10), 0, response(line(8), -35));
  const auto hits = hits_in(x, receiver_with(line(8)), dwell.search(0));
  ASSERT_THAT(hits, SizeIs(10));
  for (const Detection& hit : hits) EXPECT_NEAR(hit.azimuth_deg.value(), 41.3, 2);
}

TEST_P(BeamsOfCarriers, FalseAlarmsOfEitherSearchCountAllBeams) {
  constexpr double kAsked = 60;
  const Wave x = Channels(signals, 8, 1 << 18).interleaved();
  for (Search search : {search_for({h}), Dwelling{4096, 4}.search(1)}) {
    search.false_alarms = kAsked / (1 << 18);
    for (const Receiver& receiver : {receiver_with(line(8)), Receiver{.channels = 8}}) {
      EXPECT_THAT(scan(x, search, GetParam(), receiver).detections.size(),
                  ::testing::AllOf(::testing::Gt(kAsked / 5), ::testing::Lt(1.5 * kAsked)));
    }
  }
}

TEST_P(BeamsOfCarriers, ShareOnePassWithTemplatesAndNoBlockSizeShardOrPipeChangesAHit) {
  const Dwelling dwell{4096, 4};
  constexpr int kDwells = 20;
  const auto positions = circle(3, 0.3);
  Channels x(signals, 3, kDwells * dwell.length() + 777);
  x.plant(dwell.carrier(100.3, 1.1, 30, kDwells), 0, response(positions, 100));
  x.plant(dwell.carrier(130.6, -0.8, 22, kDwells), 0, response(positions, 220));
  x.plant(Wave(x.each[0].size(), 1), 0, signals.noise(3));
  for (std::int64_t at = 100; at < 320'000; at += 8191)
    x.plant(h, at, scaled(response(positions, at % 360), at % 2 == 0 ? 0.3 : 2));
  const Wave values = x.interleaved();
  std::vector<Search> searches{dwell.search(2), search_for({h})};
  searches[0].false_alarms = searches[1].false_alarms = 1e-4;

  for (const Receiver& receiver : {receiver_with(positions), Receiver{.channels = 3}}) {
    Engine engine = GetParam();
    Scanner scanner(searches, receiver, engine);
    MemorySource source(values, false, 3);
    const auto whole = scan_with(scanner, source).detections;
    EXPECT_LT(source.samples_read, std::ssize(x.each[0]) + 1);
    EXPECT_TRUE(std::ranges::is_sorted(whole, {}, &Detection::sample));
    for (int search = 0; search < 2; ++search) {
      const auto alone = scan(values, searches[search], engine, receiver).detections;
      EXPECT_GE(alone.size(), 36);
      EXPECT_EQ(std::ranges::count(whole, search, &Detection::search), alone.size());
    }

    engine.block_size = 1;
    engine.threads = 3;
    Scanner small(searches, receiver, engine);
    MemorySource pipe(values, true, 3);
    EXPECT_EQ(scan_with(small, pipe).detections, whole);
    std::vector<Detection> joined;
    for (int shard = 0; shard < 5; ++shard)
      std::ranges::copy(scan_with(small, source, {shard, 5}).detections, std::back_inserter(joined));
    EXPECT_EQ(joined, whole);
  }
}

IQGREP_ON_FAST_ENGINES(Beams);
IQGREP_ON_FAST_ENGINES(BeamsOfCarriers);

}  // namespace
}  // namespace iqgrep::testing
