// The real program's reports, in a real browser.

#include <fmt/core.h>

#include <numbers>

#include "tests/report/browser.hpp"
#include "tests/system/command.hpp"

namespace iqgrep {
namespace {

using testing::HasSubstr;

class ReportPage : public Program {
 protected:
  void SetUp() override {
    if (!has_browser()) GTEST_SKIP() << "there is no chromium";
    Program::SetUp();
  }

  Seen seen_after(const std::string& line, const std::string& script, int status = 0, int width = 1400) {
    const Outcome outcome = shell(line + " -o page.html");
    EXPECT_EQ(outcome.status, status) << outcome.err;
    return browse(scratch_ / "page.html", script, width);
  }

  void add_tone(double offset, double amplitude, int begin, int end, double drift = 0) {
    for (int n = begin; n < end; ++n)
      air_[n] += std::polar(amplitude, 2 * std::numbers::pi * (offset + drift * n / 2) * n);
    save_air();
  }
};

TEST_F(ReportPage, ListsSortsAndChoosesHits) {
  plant(code_, 15'000, 2e-3, 3);
  save_air();
  const Seen seen = seen_after("iqgrep scan air.cf32 -t code.cf32 --rate 1M --center 433M --offsets 3k", R"(
    seen.headline = find('h1').textContent;
    seen.in_time = cells('#hits', 'Sample');
    seen.first_chosen = fact('#close-facts', 'Sample');
    seen.offset = parseFloat(fact('#close-facts', 'Offset'));
    seen.megahertz = parseFloat(fact('#close-facts', 'Frequency'));
    seen.note = find('#close-note').textContent;
    seen.dots = middleOfPixels('#scores', firstTemplate).x;
    headerOf('#hits', 'Score').click();
    seen.best = cells('#hits', 'Sample')[0];
    seen.score = cells('#hits', 'Score')[0];
    headerOf('#hits', 'Sample').click();
    headerOf('#hits', 'Sample').click();
    seen.reversed = cells('#hits', 'Sample');
    clickRow('#hits', 0);
    seen.clicked = fact('#close-facts', 'Sample');
    press('#hits', 'ArrowDown');
    seen.stepped = fact('#close-facts', 'Sample');
    drag('#spectrogram', 0.02, 0.02);
    seen.pointed = fact('#close-facts', 'Sample');
    drag('#scores', 0.4, 0.8);
    seen.zoomed = middleOfPixels('#scores', firstTemplate).x;
    press('#scores', '0');
    seen.whole = middleOfPixels('#scores', firstTemplate).x;)");
  EXPECT_EQ(seen["headline"], "4 hits for code in air.cf32");
  EXPECT_EQ(seen["in_time"], "1,000|15,000|29,999|50,001");
  EXPECT_EQ(seen["first_chosen"], "15,000");
  EXPECT_NEAR(seen.number("offset"), 2000, 50);
  EXPECT_NEAR(seen.number("megahertz"), 433.002, 5e-5);
  EXPECT_EQ(seen["note"], "") << "Each of a few hits has its own samples.";
  EXPECT_NEAR(seen.number("dots"), (1000 + 15'000 + 29'999 + 50'001) / 4.0 / 60'000, 0.03);
  EXPECT_EQ(seen["best"], "15,000");
  EXPECT_NEAR(seen.number("score"), 0.28125 / (0.28125 + 0.0128), 0.01);
  EXPECT_EQ(seen["reversed"], "50,001|29,999|15,000|1,000");
  EXPECT_EQ(seen["clicked"], "50,001");
  EXPECT_EQ(seen["stepped"], "29,999");
  EXPECT_EQ(seen["pointed"], "1,000");
  EXPECT_NEAR(seen.number("zoomed"), 0.25, 0.01);
  EXPECT_NEAR(seen.number("whole"), 0.4, 0.03);
}

TEST_F(ReportPage, PutsASignalAtItsTimeAndFrequency) {
  add_tone(0.25, 1, 38'000, 42'000);
  const std::string script = "Object.assign(seen, middleOfPixels('#spectrogram', loud));";
  const std::pair<std::string, double> cases[] = {{"iqgrep scan air.cf32", 40.0 / 60},
                                                  {"cat air.cf32 | iqgrep scan - --format cf32", 40.0 / 60},
                                                  {"iqgrep scan air.cf32 --start 20000", 0.5}};
  for (const auto& [line, across] : cases) {
    const Seen seen = seen_after(line + " -t code.cf32", script);
    EXPECT_NEAR(seen.number("x"), across, 0.01) << line;
    EXPECT_NEAR(seen.number("y"), 0.75, 0.01) << line;
  }
}

TEST_F(ReportPage, ExplainsFindingNothing) {
  air_ = noise(60'000, 0.05);
  plant(code_, 20'000, 0, 0.12);
  for (auto& sample : air_) sample += 0.1;
  for (int n = 0; n < 60'000; n += 50) air_[n] = -1;
  scratch_.write("weak.cs16", encode(air_, "ci16_le"));
  const Seen seen = seen_after("iqgrep scan weak.cs16 -t code.cf32 --threshold 0.5", R"(
    seen.headline = find('h1').textContent;
    seen.title = find('#list-name').textContent;
    seen.threshold = cells('#hits', 'Threshold')[0];
    seen.score = cells('#hits', 'Score')[0];
    seen.strength = String(fact('#close-facts', 'SNR'));
    seen.advice = find('#advice').textContent;
    for (const name of ['Level', 'DC', 'Clipped', 'Rate']) seen[name] = fact('#recording-facts', name);)",
                               1);
  EXPECT_EQ(seen["headline"], "No hits for code in weak.cs16");
  EXPECT_EQ(seen["title"], "Near misses");
  EXPECT_EQ(seen["threshold"], "0.500");
  EXPECT_THAT(seen.number("score"), testing::AllOf(testing::Gt(0.01), testing::Lt(0.1)));
  EXPECT_EQ(seen["strength"], "undefined");
  EXPECT_NEAR(seen.number("Level"), 10 * std::log10(0.98 * (0.005 + 0.01) + 0.02), 0.1);
  EXPECT_NEAR(seen.number("DC"), 20 * std::log10(0.98 * 0.1 - 0.02), 0.1);
  EXPECT_EQ(seen["Clipped"], "2%");
  EXPECT_EQ(seen["Rate"], "unknown");
  EXPECT_THAT(seen["advice"], HasSubstr("full scale"));
}

TEST_F(ReportPage, SumsUpEachTemplateAndRecordingInANarrowWindow) {
  const Samples other = random_code();
  scratch_.write("other.cf32", encode(other));
  scratch_.write("absent.cf32", encode(random_code()));
  scratch_.write("first.cf32", encode(air_));
  scratch_.write("tiny.cf32", encode(noise(3)));
  plant(other, 40'000, 0, 0.5);
  save_air();
  const Seen seen = seen_after(
      "iqgrep scan first.cf32 tiny.cf32 air.cf32 -t absent.cf32 -t other.cf32 -t code.cf32 --threshold 0.2",
      R"(
    seen.templates = cells('#templates', 'Template');
    seen.by_template = cells('#templates', 'Hits');
    headerOf('#recordings', 'Recording').click();
    seen.by_recording = cells('#recordings', 'Hits');
    clickRow('#templates', 1);
    seen.filtered = [cells('#hits', 'Recording'), cells('#hits', 'Sample'), find('#recording-name').textContent];
    press('#templates', 'Escape');
    seen.all = cells('#hits', 'Sample').length;
    press('#recordings', 'End');
    seen.last = find('#recording-name').textContent;
    seen.overflow = document.documentElement.scrollWidth - document.documentElement.clientWidth;)",
      0, 500);
  EXPECT_EQ(seen["templates"], "code|other|absent");
  EXPECT_EQ(seen["by_template"], "6|1|0");
  EXPECT_EQ(seen["by_recording"], "4|3|0");
  EXPECT_EQ(seen["filtered"], "air.cf32|40,000|air.cf32");
  EXPECT_EQ(seen["all"], "7");
  EXPECT_EQ(seen["last"], "tiny.cf32");
  EXPECT_EQ(seen["overflow"], "0");
}

TEST_F(ReportPage, ShowsACarrierInsideItsOutline) {
  add_tone(-9000 / 48e3, 0.1, 0, 60'000, 150 / 48e3 / 48e3);
  const Seen seen =
      seen_after("iqgrep scan air.cf32 --rate 48k --carrier 2048 --drifts 200 --integrate 8", R"(
    clickRow('#hits', 1);
    seen.drift = cells('#hits', 'Drift (Hz/s)')[1];
    seen.tone = middleOfPixels('#close-picture', loud).y;
    seen.outline = middleOfPixels('#close-picture', marked).y;)");
  EXPECT_NEAR(seen.number("drift"), 150, 2);
  EXPECT_NEAR(seen.number("tone"), seen.number("outline"), 0.03);
}

TEST_F(ReportPage, TakesACloseViewFromTheHitsOwnChannel) {
  Samples woven = noise(2 * 20'000, 0.01);
  for (int k = 0; k < kCodeLength; ++k) woven[2 * (9000 + k) + 1] += code_[k];
  scratch_.write("two.cf32", encode(woven));
  const Seen seen = seen_after("iqgrep scan two.cf32 --channels 2 -t code.cf32", R"(
    seen.channel = cells('#hits', 'Channel');
    const {pixels, width} = plotOf('#close-picture');
    const loudAt = share => [40, 50, 60, 70, 80].reduce((sum, y) => sum + pixels[4 * (y * width + Math.floor(share * width)) + 1], 0);
    seen.contrast = loudAt(0.5) / Math.max(loudAt(0.2), loudAt(0.8));)");
  EXPECT_EQ(seen["channel"], "1");
  EXPECT_GT(seen.number("contrast"), 1.8);
}

TEST_F(ReportPage, SaysThatSilenceWasNotScored) {
  scratch_.write("zeros.cf32", encode(Samples(5000)));
  const Seen seen = seen_after("iqgrep scan zeros.cf32 -t code.cf32", R"(
    seen.notice = find('#notices').textContent;
    seen.level = fact('#recording-facts', 'Level');)",
                               1);
  EXPECT_THAT(seen["notice"], HasSubstr("Nothing was scored"));
  EXPECT_EQ(seen["level"], "silent");
}

TEST_F(ReportPage, NeverReplacesAnInput) {
  scratch_.write("air.html", encode(air_));
  EXPECT_THAT(refused("air.html --format cf32 -t code.cf32 -o air.html"), HasSubstr("would replace"));
  EXPECT_EQ(scratch_.read("air.html"), encode(air_));
}

}  // namespace
}  // namespace iqgrep
