#include "config/settings.hpp"

#include "config/datatype.hpp"
#include "config/yaml.hpp"
#include "tests/config/scratch.hpp"

namespace iqgrep {
namespace {

class Configuration : public testing::Test {
 protected:
  Settings load(const std::string& yaml) {
    return completed(load_configuration(scratch_.write("site.yaml", yaml)));
  }
  std::string mistake(const std::string& yaml) {
    return refusal([&] { load(yaml); });
  }

  Scratch scratch_;
};

TEST_F(Configuration, TheExampleLoads) {
  const Path folder = IQGREP_EXAMPLES;
  const Settings settings = completed(load_configuration(folder / "site.yaml"));
  EXPECT_THAT(settings.input.paths, testing::ElementsAre(folder / "captures/roof.bin"));
  EXPECT_EQ(settings.input.read.center_hz, 868.95e6);
  ASSERT_EQ(settings.searches.size(), 4);  // The two built-ins differ in their offsets.
  const TemplateSettings& waveform = settings.searches[0].templates.at(1);
  EXPECT_EQ(waveform.path, folder / "templates/short_sync.bin");
  EXPECT_EQ(waveform.name, "short_sync");
  EXPECT_EQ(waveform.read.format, parse_datatype("ci8"));
  EXPECT_EQ(settings.searches[1].integrate, 10);
  EXPECT_THAT(settings.output.files, testing::ElementsAre(folder / "hits.jsonl"));
  EXPECT_EQ(settings.engine.memory_limit, 1 << 30);
}

TEST_F(Configuration, TheArrayExampleLoads) {
  const Settings settings = completed(load_configuration(Path(IQGREP_EXAMPLES) / "array.yaml"));
  EXPECT_TRUE(settings.input.channel_files);
  EXPECT_EQ(settings.beams.array->shape, Antennas::Shape::kCircle);
  EXPECT_EQ(settings.beams.array->size_m, 0.25);
  EXPECT_EQ(settings.beams.azimuths->low, -90);
  EXPECT_EQ(settings.beams.corrections.size(), settings.input.paths.size());
  EXPECT_EQ(settings.searches.at(0).templates.size(), 1);
  EXPECT_EQ(settings.searches.at(1).carrier, 32768);
  EXPECT_EQ(settings.searches.at(1).drifts->high, 2000);
}

TEST_F(Configuration, TakesPairsAsTextOrAsLists) {
  for (const std::string list :
       {"[0:30, -20:90]", "[[0, 30], [-20 dB, 90 deg]]", "\n  - 0:30\n  - [-20, 90]", "0:30,-20:90"}) {
    const Settings settings =
        load("input: {paths: a.cu8}\nbeams:\n  array: [[0, 0], [1, 20cm]]\n  corrections: " + list);
    EXPECT_EQ(settings.beams.array->listed_m.at(1).y, 0.2);
    ASSERT_EQ(settings.beams.corrections.size(), 2) << list;
    EXPECT_NEAR(settings.beams.corrections[0].imag(), 0.5, 1e-12) << list;
    EXPECT_NEAR(settings.beams.corrections[1].imag(), 0.1, 1e-12) << list;
  }
  EXPECT_THAT(mistake("beams:\n  array: [[0, 0, 0], [1, 0, 0]]\n"),
              mentions("site.yaml:2: beams.array", "X:Y"));
  EXPECT_THAT(mistake("beams:\n  array: [{x: 0, y: 0}]\n"), mentions("site.yaml:2: beams.array"));
  EXPECT_THAT(mistake("beams: {array: 'line:1', weights: w.npy}\n"), mentions("site.yaml:1:", "keep one"));
}

TEST_F(Configuration, TakesDriftsInEveryForm) {
  const std::tuple<std::string, double, double> cases[] = {
      {"-200:100", -200, 100}, {"200", -200, 200}, {"-50+-10", -60, -40}, {"2 kHz/s", -2000, 2000}};
  for (const auto& [text, low, high] : cases) {
    const Settings settings = load("input: {paths: a.cu8}\nsearches:\n- carrier: 64\n  drifts: " + text);
    EXPECT_EQ(settings.searches.at(0).drifts->low, low) << text;
    EXPECT_EQ(settings.searches.at(0).drifts->high, high) << text;
  }
}

TEST_F(Configuration, JudgesAThresholdByItsSearch) {
  const std::string head = "input: {paths: a.cu8}\nsearches:\n- carrier: 64\n";
  EXPECT_EQ(load(head + "  threshold: 45\n").searches.at(0).threshold, 45);
  EXPECT_THAT(mistake(head + "  threshold: 1\n"),
              mentions("site.yaml:4: searches[0].threshold is '1'", "above 1"));
}

TEST_F(Configuration, SplitsTemplatesFromCarriers) {
  const std::string head =
      "input: {paths: a.cu8}\nsearches:\n- {templates: t.cf32, carrier: 64, integrate: 8, ";
  const Settings settings =
      load(head + "offsets: '0:5k:1k', guard: 9, drifts: 5, keep_dc: true}\n- {carrier: 64}\n");
  ASSERT_EQ(settings.searches.size(), 3);
  const SearchSettings& templates = settings.searches[0];
  const SearchSettings& carriers = settings.searches[1];
  EXPECT_TRUE(templates.offsets && templates.guard && templates.keep_dc);
  EXPECT_FALSE(templates.carrier || templates.integrate);
  EXPECT_TRUE(carriers.templates.empty() && carriers.drifts && carriers.integrate && carriers.keep_dc);
  EXPECT_FALSE(carriers.offsets || carriers.guard);
  EXPECT_EQ(carriers.name, "search1");
  EXPECT_EQ(settings.searches[2].name, "search2");
  EXPECT_EQ(load(head + "period: 1ms}\n").searches.at(0).integrate, 8);
}

TEST_F(Configuration, LoadsAsWindowsSavesIt) {
  const Settings settings = load(
      "\xEF\xBB\xBFinput:\r\n  paths: '-'\r\n  rate: 2M\r\nsearches:\r\n- templates: a.cf32\r\n  keep_dc: "
      "True\r\n");
  EXPECT_THAT(settings.input.paths, testing::ElementsAre("-"));
  EXPECT_EQ(settings.input.read.rate_hz, 2e6);
  EXPECT_EQ(settings.searches.at(0).name, "search1");
  EXPECT_TRUE(settings.searches.at(0).keep_dc);
}

TEST_F(Configuration, NamesTheLineAndKeyOfAMistake) {
  EXPECT_THAT(mistake("input:\n  rate: 1M\n  centre: 5M\n"),
              mentions("site.yaml:3:", "'centre'", "nearest is center"));
  EXPECT_THAT(mistake("inptu: {}\n"), mentions("site.yaml:1:", "nearest is input"));
  EXPECT_THAT(mistake("input:\n  rate: 1M\n  rate: 2M\n"), mentions("site.yaml:3:", "repeats", "rate"));
  EXPECT_THAT(mistake("searches:\n- name: a\n  threshold: 45\n"),
              mentions("site.yaml:3: searches[0].threshold is '45'", "at most 1"));
  EXPECT_THAT(mistake("engine:\n  backend: cdua\n"), mentions("site.yaml:2:", "nearest is cuda"));
  EXPECT_THAT(mistake("input:\n  rate:\n"), mentions("site.yaml:2: input.rate is empty"));
  EXPECT_THAT(mistake("input:\n  rate: [1, 2]\n"), mentions("site.yaml:2: input.rate is a list"));
  EXPECT_THAT(mistake("searches:\n  name: a\n"), mentions("site.yaml:2:", "list"));
  EXPECT_THAT(mistake("searches:\n- {threshold: 0.5, false_alarms: 1/h}\n"),
              mentions("site.yaml:2:", "keep one"));
  EXPECT_THAT(mistake("output: {files: [hits.txt]}\n"), mentions("output.files", ".jsonl"));
  EXPECT_THAT(mistake("input: {rate: 1M\n"), mentions("site.yaml:", "YAML"));
  EXPECT_THAT(mistake("input:\n\trate: 1M\n\tformat: cu8\n"), mentions("site.yaml:", "tabs"));
  EXPECT_THAT(mistake(R"(input: {paths: "captures\w.wav"})"), mentions("site.yaml:1:", "with /"));
  EXPECT_THAT(mistake("input:\n  rate:\u00A01M\n  format: cu8\n"), mentions("site.yaml:", "no-break"));
  EXPECT_THAT(mistake("# Z\xE4hler\ninput: {paths: z\xE4hler.cu8}\n"), mentions("site.yaml:2:", "UTF-8"));
  EXPECT_THAT(mistake("# A comment\rinput: {rat: 1M}\r"), mentions("site.yaml:2:", "rat"));
  EXPECT_THAT(mistake("input: {}\n---\ninput: {}\n"), mentions("site.yaml:2:", "second document"));
  EXPECT_THAT(refusal(load_configuration, scratch_ / "absent.yaml"), mentions("absent.yaml", "No such file"));
}

TEST_F(Configuration, ChecksWhatGoesTogether) {
  const std::string head = "input: {paths: a.cu8}\nsearches:\n";
  EXPECT_THAT(mistake(head + "- {templates: t.cf32, period: 1ms}\n"),
              mentions("site.yaml:3:", "--integrate"));
  EXPECT_THAT(mistake(head + "- {name: a}\n"), mentions("site.yaml:3:", "template"));
  EXPECT_THAT(mistake(head + "- &a {name: a, templates: t.cf32}\n- *a\n"), mentions("two searches", "'a'"));
  EXPECT_THAT(mistake("input: {paths: [a, b]}\noutput: {scores: s.npy}\n"), mentions("one recording"));
}

TEST_F(Configuration, KeepsTemplatesApart) {
  const Settings settings = load(
      "input: {paths: a.cu8}\n"
      "searches: [{templates: [/a/t.cf32, /b/t.cf32, /a/t.cf32, /12:30:00.cf32, '/c.bin:rate=2 "
      "MS/s,name=d']}]\n");
  std::vector<std::string> names;
  for (const TemplateSettings& waveform : settings.searches.at(0).templates) names.push_back(waveform.name);
  EXPECT_THAT(names, testing::ElementsAre("/a/t.cf32", "/b/t.cf32", "12:30:00", "d"));
  EXPECT_THAT(mistake("searches: [{templates: 't.bin:fromat=ci8'}]\n"), mentions("nearest is format"));
}

TEST_F(Configuration, RefusesWhatPassesALimit) {
  EXPECT_THAT(mistake(std::string((1 << 20) + 1, '#')), mentions("limit", "1 MiB"));
  EXPECT_THAT(mistake(std::string(65, '[') + std::string(65, ']')), mentions("limit", "64"));
  std::ostringstream doubling;
  doubling << "a0: &a0 [x, x]\n";
  for (int i = 1; i < 40; ++i)
    doubling << "a" << i << ": &a" << i << " [*a" << i - 1 << ", *a" << i - 1 << "]\n";
  EXPECT_THAT(mistake(doubling.str()), mentions("limit", "aliases"));
}

}  // namespace
}  // namespace iqgrep
