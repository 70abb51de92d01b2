#include <gmock/gmock.h>

#include "dsp/push_scan.hpp"
#include "kernels/error.hpp"
#include "tests/support/arrays.hpp"
#include "tests/support/scanning.hpp"

namespace iqgrep::testing {
namespace {

class Pushing : public EngineTest {
 protected:
  Pushing() {
    for (std::int64_t at = 77; at < 399'000; at += 30'011) x.plant(h, at, {1, 0, at % 2 == 0 ? 1.0 : 0.0});
  }

  Signals signals{41};
  Wave h = signals.code(256);
  Channels x{signals, 3, 400'000};
  const Receiver receiver{.channels = 3};
};

TEST_P(Pushing, PiecesOfAnySizeGiveTheHitsOfTheWhole) {
  const Wave values = x.interleaved();
  const auto whole = scan(values, search_for({h}), GetParam(), receiver).detections;
  ASSERT_EQ(whole.size(), 21);
  const std::vector<std::complex<float>> narrow(values.begin(), values.end());
  Scanner scanner({search_for({h})}, receiver, GetParam());
  for (const std::int64_t largest : {5000, 20'000'000}) {
    PushScan pushed(scanner);
    std::vector<Detection> hits;
    for (auto left = std::as_bytes(std::span(narrow)); !left.empty();) {
      const std::int64_t bytes =
          std::min(signals.between(0, largest), std::ssize(left));  // Mostly within a sample.
      std::ranges::copy(pushed.push(left.first(bytes)), std::back_inserter(hits));
      left = left.subspan(bytes);
    }
    std::ranges::copy(pushed.finish(), std::back_inserter(hits));
    EXPECT_EQ(hits, whole);
    EXPECT_EQ(pushed.report().samples, 400'000);
    EXPECT_THROW(pushed.push(narrow), Error);
  }
}

TEST_P(Pushing, AnAbandonedOrEmptyStreamLeavesTheScannerUsable) {
  const std::vector<std::complex<float>> narrow(x.each[0].begin(), x.each[0].end());
  Scanner scanner({search_for({h})}, {}, GetParam());
  PushScan(scanner).push(narrow);
  EXPECT_THAT(PushScan(scanner).finish(), ::testing::IsEmpty());
  MemorySource source(x.each[0]);
  EXPECT_EQ(scan_with(scanner, source).detections.size(), 14);
}

TEST_P(Pushing, MistakesAreThrownAtTheCaller) {
  const std::vector<std::complex<float>> samples(1 << 20);
  Scanner for_short_streams({search_for({h})}, {}, GetParam(), 1000);
  EXPECT_THROW(PushScan(for_short_streams).push(samples), Error);
  Scanner for_integers({search_for({h})}, {{Component::kI16}}, GetParam());
  EXPECT_THROW(PushScan(for_integers).push(samples), Error);
}

TEST_P(Pushing, ProgressBringsEverySampleOnceAndBeforeItsHits) {
  Engine engine = GetParam();
  engine.block_size = 1;
  Search search = search_for({h});
  search.guard = 10'000;
  Scanner scanner({search}, {}, engine);
  std::vector<std::complex<float>> seen;
  std::int64_t settled_to = 0;
  int hits = 0;
  Sink sink{[&](std::span<const Detection> more) {
    hits += static_cast<int>(more.size());
    EXPECT_GE(more.front().sample, settled_to);
    EXPECT_LE(more.back().sample + more.back().length, std::ssize(seen));
  }};
  sink.progress = [&](const Progress& progress) {
    ASSERT_EQ(progress.fresh.begin, std::ssize(seen));
    seen.resize(progress.fresh.end);
    std::ranges::copy(progress.stored, reinterpret_cast<std::byte*>(seen.data() + progress.fresh.begin));
    settled_to = progress.settled_to;
  };
  MemorySource source(x.each[0]);
  scanner.scan(source, sink);
  EXPECT_EQ(hits, 14);
  EXPECT_GT(settled_to, 200'000);
  EXPECT_TRUE(Wave(seen.begin(), seen.end()) == rounded(x.each[0]));
}

TEST_P(Pushing, NoiseGivesSeveralNearMissesOfWhichTheReportHasTheBest) {
  Scanner scanner({search_for({h})}, {}, GetParam());
  std::vector<Detection> misses;
  MemorySource source(x.each[1]);
  const Report report =
      scanner.scan(source, {.near_miss = [&](const Detection& miss) { misses.push_back(miss); }});
  ASSERT_GE(misses.size(), 8);
  EXPECT_EQ(std::ranges::max(misses, {}, &Detection::score).score, report.near_misses.at(0).score);
  for (const Detection& miss : misses)
    EXPECT_NEAR(miss.score, reference_score(x.each[1], h, miss.sample), 1e-5);
}

IQGREP_ON_FAST_ENGINES(Pushing);

}  // namespace
}  // namespace iqgrep::testing
