// Reports that are fed their hits and samples directly, as a search that gave them would take too long.

#include <fmt/core.h>

#include <random>

#include "app/report/report.hpp"
#include "tests/config/scratch.hpp"
#include "tests/report/browser.hpp"

namespace iqgrep {
namespace {

using testing::HasSubstr;

constexpr double kRate = 2.4e6;
constexpr std::int64_t kHour = 3600 * 2'400'000LL;
constexpr std::uintmax_t kLimitBytes = 10'000'000;

class Unread : public Source {
 public:
  explicit Unread(std::int64_t length) : length_(length) {}
  [[nodiscard]] std::optional<std::int64_t> length() const override { return length_; }
  Read read(std::int64_t, std::int64_t, std::byte*) override { return {0, true}; }

 private:
  std::int64_t length_;
};

class FedReport : public testing::Test {
 protected:
  FedReport() {
    for (std::byte& value : noise_) value = static_cast<std::byte>(random_() % 7 - 3);
  }

  void SetUp() override {
    if (!has_browser()) GTEST_SKIP() << "there is no chromium";
  }

  void open(const std::string& search, const std::vector<std::string>& templates) {
    SearchSettings& added = settings_.searches.emplace_back();
    added.name = search;
    for (const std::string& name : templates) added.templates.emplace_back().name = name;
    report_ = make_report(path_, settings_);
  }

  void begin(const std::string& name, std::int64_t length) {
    recording_.path = recording_.label = name;
    recording_.format = {Component::kI8};
    recording_.rate_hz = kRate;
    recording_.captures = {{0, 1090e6, parse_utc("2025-11-15T17:00:00Z")}};
    recording_.source = std::make_unique<Unread>(length);
    history_ = SampleHistory({recording_.format});
    report_->begin_recording(recording_);
  }

  void feed(std::int64_t first, std::span<const std::byte> stored) {
    history_.add(first, stored, first);
    report_->add_samples(history_, {first, first + std::ssize(stored) / 2});
  }
  void feed_noise(std::int64_t first, std::int64_t count) { feed(first, std::span(noise_).first(2 * count)); }

  void hit(std::int64_t sample, double score, int waveform = 0) {
    const double offset = uniform(-0.02, 0.02);
    const Detection detection{.waveform = waveform,
                              .sample = sample,
                              .delay = uniform(-0.5, 0.5),
                              .length = 1024,
                              .offset = offset,
                              .beam = static_cast<int>(random_() % 100),
                              .azimuth_deg = uniform(0, 360),
                              .score = score,
                              .threshold = 0.05,
                              .snr_db = uniform(10, 50),
                              .power_dbfs = uniform(-60, 0),
                              .low_edge = offset - 0.2,
                              .high_edge = offset + 0.2};
    const Hit described = describe(detection, recording_, settings_.searches.back());
    report_->write({&described, 1});
  }

  /// An hour in 1000 stretches, of which only the starts are read. The best hit is its last.
  void feed_hour(int hits) {
    std::vector<std::string> names(32);
    for (int i = 0; i < std::ssize(names); ++i) names[i] = fmt::format("prn{}", i + 1);
    open("gps", names);
    begin("hour.cs8", kHour);
    for (std::int64_t first = 0; first < kHour; first += kHour / 1000) {
      feed_noise(first, 1 << 15);
      for (int i = 0; i < hits / 1000; ++i) {
        const bool last = first + kHour / 1000 == kHour && i + 1 == hits / 1000;
        hit(first + 100 * i, last ? 0.99 : uniform(0.05, 0.9), i % 32);
      }
    }
    report_->end_recording(true);
  }

  Seen finish(const std::string& script) {
    report_->commit();
    EXPECT_LT(file_size(path_), kLimitBytes);
    return browse(path_, script);
  }

  double uniform(double low, double high) { return std::uniform_real_distribution(low, high)(random_); }

  Scratch scratch_;
  Path path_ = scratch_ / "page.html";
  std::mt19937 random_{3};
  std::vector<std::byte> noise_ = std::vector<std::byte>(1 << 21);
  Settings settings_;
  Recording recording_;
  SampleHistory history_;
  std::unique_ptr<Output> report_;
};

TEST_F(FedReport, HoldsAnHourWithAHundredThousandHits) {
  feed_hour(100'000);
  const Seen seen = finish(R"(
    seen.count = find('#list-count').textContent;
    seen.notices = find('#notices').textContent;
    seen.elements = document.querySelectorAll('*').length;
    seen.best = ['Sample', 'Score', 'UTC'].map(name => fact('#close-facts', name).slice(0, 23));
    seen.best_note = find('#close-note').textContent;
    headerOf('#hits', 'Score').click();
    seen.top = cells('#hits', 'Score').slice(0, 2);
    press('#hits', 'End');
    seen.weakest = fact('#close-facts', 'Score');
    seen.weakest_note = find('#close-note').textContent;
    seen.outline = middleOfPixels('#close-picture', marked).count;
    headerOf('#templates', 'Template').click();
    seen.templates = cells('#templates', 'Template').slice(0, 3);
    seen.by_template = cells('#templates', 'Hits').slice(3, 5);)");
  EXPECT_EQ(seen["count"], "100,000");
  EXPECT_EQ(seen["notices"], "");
  EXPECT_LT(seen.number("elements"), 2000);
  EXPECT_EQ(seen["best"], "8,631,369,900|0.990|2025-11-15 17:59:56.404");
  EXPECT_THAT(seen["best_note"], testing::Not(HasSubstr("not kept")));
  EXPECT_EQ(seen["top"], "0.990|0.900");
  EXPECT_EQ(seen["weakest"], "0.0500");
  EXPECT_THAT(seen["weakest_note"], HasSubstr("not kept"));
  EXPECT_GT(seen.number("outline"), 50);
  EXPECT_EQ(seen["templates"], "prn1|prn2|prn3");
  EXPECT_EQ(seen["by_template"], "4,000|3,000");
}

TEST_F(FedReport, PastItsLimitListsTheStrongestAndCountsAll) {
  feed_hour(200'000);
  const Seen seen = finish(R"(
    seen.headline = find('h1').textContent;
    seen.notices = find('#notices').textContent;
    headerOf('#hits', 'Score').click();
    press('#hits', 'End');
    seen.weakest = fact('#close-facts', 'Score');)");
  EXPECT_THAT(seen["headline"], HasSubstr("200,000 hits"));
  EXPECT_THAT(seen["notices"], mentions("limit", "100,000"));
  EXPECT_NEAR(seen.number("weakest"), (0.05 + 0.9) / 2, 0.005);
}

TEST_F(FedReport, StaysSmallWithThousandsOfRecordings) {
  open("search", {"code"});
  for (int i = 0; i < 4200; ++i) {
    begin(fmt::format("{}/{}.cs8", std::string(400, '<'), i), 4096);
    feed_noise(0, 1024);
    for (int k = 0; k < 25; ++k) hit(10 * k, 0.06 + 1e-4 * i);
    report_->end_recording(true);
  }
  const Seen seen = finish(R"(
    seen.headline = find('h1').textContent;
    seen.notices = find('#notices').textContent;
    seen.best = cells('#recordings', 'Recording')[0];
    press('#recordings', 'End');
    seen.dullest = find('#recording-name').textContent.split('/').at(-1);)");
  EXPECT_EQ(seen["headline"], "105,000 hits for code in 4,200 recordings");
  EXPECT_THAT(seen["notices"], mentions("limit of recordings", "hits with the highest margins"));
  EXPECT_THAT(seen["best"], testing::EndsWith("4199.cs8"));
  EXPECT_EQ(seen["dullest"], "192.cs8");
}

TEST_F(FedReport, ShowsAShortBurstInALongRecording) {
  constexpr std::int64_t kBlock = 1 << 20;
  open("search", {"code"});
  begin("long.cs8", 100 * kBlock);
  std::vector<std::byte> with_burst = noise_;
  constexpr std::int8_t kQuarterTurns[] = {100, 0, 0, -100, -100, 0, 0, 100};  // At -0.25 cycles a sample.
  for (int i = 0; i < 2 * 500; ++i)
    with_burst[2 * 123'457 + i] = static_cast<std::byte>(kQuarterTurns[i % 8]);
  for (int block = 0; block < 100; ++block) feed(block * kBlock, block == 30 ? with_burst : noise_);
  report_->end_recording(true);
  for (int i = 0; i < 8; ++i) {  // These make its picture shrink.
    begin("short.cs8", 4096);
    feed_noise(0, 4096);
    report_->end_recording(true);
  }
  const Seen seen = finish("Object.assign(seen, middleOfPixels('#spectrogram', loud));");
  EXPECT_NEAR(seen.number("x"), 0.3012, 0.003);
  EXPECT_NEAR(seen.number("y"), 0.25, 0.01);
}

TEST_F(FedReport, KeepsNamesAsTextAndLeavesOutAFailedRecording) {
  const std::string hostile = R"(</script><!--<script><img src=x onerror="ran=1">'&amp;\)";
  settings_.searches.emplace_back().name = "plain";
  settings_.searches.back().templates.emplace_back().name = "__proto__";
  open(hostile, {hostile + "\xff"});
  for (const bool whole : {false, true}) {
    begin(whole ? hostile + "\xc3" : "broken", 4096);
    feed_noise(0, 4096);
    hit(whole ? 1000 : 2000, 0.5);
    report_->end_recording(whole);
  }
  const Seen seen = finish(R"(
    seen.recording = find('#recording-name').textContent;
    seen.templates = cells('#templates', 'Template');
    seen.samples = cells('#hits', 'Sample');
    seen.hits = cells('#templates', 'Hits');
    seen.intruders = [document.images.length, typeof ran];)");
  EXPECT_EQ(seen["recording"], hostile + "\uFFFD");
  EXPECT_EQ(seen["templates"], hostile + ": " + hostile + "\uFFFD|plain: __proto__");
  EXPECT_EQ(seen["samples"], "1,000");
  EXPECT_EQ(seen["hits"], "1|0");
  EXPECT_EQ(seen["intruders"], "0|undefined");
}

}  // namespace
}  // namespace iqgrep
