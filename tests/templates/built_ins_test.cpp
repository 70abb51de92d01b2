#include "dsp/waveforms/sequences.hpp"
#include "tests/system/command.hpp"

namespace iqgrep {
namespace {

using testing::ElementsAre;

class BuiltIns : public Program {
 protected:
  static std::vector<std::string> names_in(const Outcome& outcome) {
    std::vector<std::string> names;
    for (const Fields& hit : outcome.hits()) names.push_back(hit.text.at("template"));
    return names;
  }

  /// PRN 7 at 2 MS/s, from sample 345 on, too weak for one period to show.
  void plant_gps(double offset_hz) {
    const Samples code = make_waveform("gps-l1ca", {{{"prn", 7}}}, 2e6).samples;
    for (int start = 345; start + 2000 < std::ssize(air_); start += 2000)
      plant(code, start, offset_hz / 2e6, 0.008);
    save_air();
  }
};

TEST_F(BuiltIns, EveryExampleInTheListIsAccepted) {
  std::istringstream lines(shell("iqgrep waveforms | sed -n 's/^ *Example: *//p'").out);
  std::size_t examples = 0;
  for (std::string example; std::getline(lines, example); ++examples) {
    const Outcome outcome = scan("air.cf32 --rate 20M --count 900 --offsets 0 " + example);
    EXPECT_EQ(outcome.status, 1) << example << outcome.err;
  }
  EXPECT_EQ(examples, built_in_waveforms().size());
}

TEST_F(BuiltIns, GpsBringsItsOffsetsPeriodAndCount) {
  plant_gps(-8e3);
  const Outcome outcome = scan("air.cf32 --rate 2M -t gps-l1ca:prn=6-7,20");
  EXPECT_THAT(outcome.starts(), ElementsAre(345, 20'345)) << outcome.err;
  EXPECT_THAT(names_in(outcome), testing::Each("gps-l1ca:prn=7"));
  EXPECT_THAT(outcome.each("offset_hz"), testing::Each(testing::DoubleNear(-8e3, 250)));
  EXPECT_THAT(outcome.err, mentions("3 templates"));
  EXPECT_THAT(scan("air.cf32 --rate 2M -t gps-l1ca:prn=7 --integrate 20").starts(), ElementsAre(345));
  EXPECT_EQ(scan("air.cf32 --rate 2M -t gps-l1ca:prn=7 --offsets 5k").status, 1);
  EXPECT_THAT(scan("air.cf32 --rate 2M -t gps-l1ca -t GPS-L1CA:prn=05 --offsets 0").err,
              mentions("32 templates"));
}

TEST_F(BuiltIns, AFixedCarrierIsSoughtWhereTheCentrePutsIt) {
  plant_gps(441e3);
  EXPECT_THAT(scan("air.cf32 --rate 2M --center 1575M -t gps-l1ca:prn=7").starts(), ElementsAre(345, 20'345));
}

TEST_F(BuiltIns, TemplatesThatShareASearchKeepTheirOwnDefaults) {
  plant_gps(3e3);
  const std::string both = "air.cf32 --rate 2M -t code.cf32 -t gps-l1ca:prn=7";
  EXPECT_THAT(scan(both).starts(), ElementsAre(345, 1000, 20'345, 29'999, 50'001));
  const Outcome longer = scan(both + " --integrate 20");
  EXPECT_THAT(longer.starts(), ElementsAre(345, 1000, 29'999, 50'001));
  for (const Fields& hit : longer.hits()) EXPECT_EQ(hit.text.at("search"), "search1");

  scratch_.write("site.yaml", "searches: [{templates: code.cf32}, {templates: 'gps-l1ca:prn=7'}]\n");
  EXPECT_EQ(scan("air.cf32 --rate 2M -c site.yaml --integrate 20").starts(), longer.starts());
}

TEST_F(BuiltIns, TakeBitsAndNumbersAsPeopleTypeThem) {
  const Bits bits = bits_of("00011010110011111111110000011101");
  plant(make_waveform("gfsk", {{{"baud", 50e3}, {"deviation", 25e3}}, bits}, 1e6).samples, 12'345, 0, 0.1);
  save_air();
  const Outcome outcome = scan("air.cf32 --rate 1M -t gfsk:deviation=25k,baud=50k,bits=0x1ACF_FC1D");
  EXPECT_THAT(outcome.starts(), ElementsAre(testing::AllOf(testing::Ge(12'344), testing::Le(12'346))));
  EXPECT_THAT(names_in(outcome), ElementsAre("gfsk:bits=0x1ACF_FC1D,baud=50k,deviation=25k"));
  const Outcome spelled = scan(
      "air.cf32 --rate 1M -t 'gfsk:bits=00011010 11001111 11111100 00011101, baud=50 kbps, deviation=25 kHz, "
      "name=asm'");
  EXPECT_EQ(spelled.each("score"), outcome.each("score"));
  EXPECT_THAT(names_in(spelled), ElementsAre("asm"));
}

TEST_F(BuiltIns, ALoraPacketGivesOneHitThoughItsPayloadIsChirpsToo) {
  const Samples preamble = make_waveform("lora", {{{"sf", 7}}}, 125e3).samples;
  plant(preamble, 5000, 9e3 / 125e3);
  Samples symbol(preamble.begin(), preamble.begin() + 128);
  for (int i = 0; i < 100; ++i) {
    std::ranges::rotate(symbol, symbol.begin() + static_cast<int>(random_() % 128));
    plant(symbol, 5000 + std::ssize(preamble) + 128 * i, 9e3 / 125e3);
  }
  save_air();
  const std::string options = "air.cf32 --rate 125k --count 20k -t lora:sf=7";
  EXPECT_THAT(scan(options).starts(), ElementsAre(5000));
  EXPECT_THAT(scan(options + " --false-alarms 1/h").each("threshold"), testing::Contains(testing::Lt(0.05)));
}

TEST_F(BuiltIns, AFileOfTheSameNameWins) {
  scratch_.write("chirp", encode(code_));
  EXPECT_EQ(scan("air.cf32 -t chirp:format=cf32").starts(), starts_);
}

TEST_F(BuiltIns, MistakesAreNamed) {
  const std::pair<std::string, const char*> cases[] = {{"gps", "nearest is gps-l1ca"},
                                                       {"lte_pss:nid2=1", "nearest is lte-pss"},
                                                       {"gps-l1ca:pnr=5", "nearest is prn"},
                                                       {"gps-l1ca:5", "KEY=VALUE"},
                                                       {"gps-l1ca:prn=33", "limit is 32"},
                                                       {"gps-l1ca:prn=5-1", "rising"},
                                                       {"gps-l1ca:prn=1,prn=2", "twice"},
                                                       {"gps-l1ca", "--rate"},
                                                       {"wifi-ltf --rate 10M", "at least 16562500 Hz"},
                                                       {"lora", "needs sf"},
                                                       {"lora:sf=12 --rate 20M", "limit"},
                                                       {"fsk:bits=2dd4,baud=1k,deviation=1k", "after 0x"},
                                                       {"bpsk:bits=01,baud=9,6k", "comma"},
                                                       {"bpsk:bits=01,baud=0", "baud is 0"},
                                                       {"chirp:bandwidth=1k,duration=5", "unit"},
                                                       {"barker:length=6", "11 or 13"},
                                                       {"zadoff-chu:root=1-1M,length=1M", "limit"}};
  for (const auto& [options, cause] : cases) EXPECT_THAT(refused("air.cf32 -t " + options), mentions(cause));
}

}  // namespace
}  // namespace iqgrep
