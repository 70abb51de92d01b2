#include "app/input/names.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>

#include "app/input/paths.hpp"
#include "config/text.hpp"

namespace iqgrep {
namespace {

/// The centre, the rate, and any time.
std::string read_name(const std::string& name) {
  const Facts facts = facts_in_name("f_9M_9k/" + name);
  const Capture& capture = facts.captures.front();
  std::string text = fmt::format("{} {}", capture.center_hz.value_or(0), facts.rate_hz.value_or(0));
  if (capture.time) text += " UTC " + format_utc(*capture.time).substr(0, 19);
  if (facts.clock_time) text += " clock " + format_utc(*facts.clock_time).substr(0, 19);
  return text;
}

TEST(Names, OfRecordersAreReadInAnyCase) {
  const std::pair<std::string, const char*> cases[] = {
      {"gqrx_20240305_140930_145800000_1800000_fc.raw", "145800000 1800000 UTC 2024-03-05T14:09:30"},
      {"g001_433.92M_250k.cu8", "433920000 250000"},
      {"x_1.2GHz_2.4Msps.cs8", "1200000000 2400000"},
      {"x_433.92M_250k.bin", "433920000 250000"},
      {"x-f2.411200e+09-s5.000000e+06-t20160807180210.cfile", "2411200000 5000000 clock 2016-08-07T18:02:10"},
      {"RTL-SDR-20240305_140930-433_92MHz-2MSps-1_5MHz.complex16s",
       "433920000 2000000 clock 2024-03-05T14:09:30"},
      {"SDRSharp_20190521_170204Z_137500000Hz_IQ.wav", "137500000 0 UTC 2019-05-21T17:02:04"},
      {"baseband_137100000Hz_17-31-42_10-11-2026.wav", "137100000 0 clock 2026-11-10T17:31:42"},
      {"HDSDR_20180225_174354Z_7255kHz_RF.wav", "7255000 0 UTC 2018-02-25T17:43:54"},
      {"SDRuno_20200908_152020Z_129535kHz.wav", "129535000 0 UTC 2020-09-08T15:20:20"}};
  for (auto [name, facts] : cases) {
    EXPECT_EQ(read_name(name), facts);
    EXPECT_EQ(read_name(lowercase(name)), facts);
    for (char& letter : name) letter = static_cast<char>(std::toupper(letter));
    EXPECT_EQ(read_name(name), facts);
  }
}

TEST(Names, InDoubtGiveNothing) {
  for (const char* name : {"gps_4MHz_IQ.bin", "dipole_40m.cu8", "x_1M6.cu8", "x_433,92M.cu8",
                           "x_20241305_140930Z.wav", "x_433M_2M.cu8"})
    EXPECT_EQ(read_name(name), "0 0") << name;
  EXPECT_THAT(facts_in_name("x_433M_2M.cu8").warnings,
              testing::ElementsAre(testing::HasSubstr("2 frequencies")));
}

TEST(Names, SortAsPeopleNumberThem) {
  const std::vector<Path> ordered{"a.wav", "a-2.wav", "part1", "Part2", "part009", "part10", "part10b", "z"};
  std::vector<Path> paths(ordered.rbegin(), ordered.rend());
  std::ranges::sort(paths, in_name_order);
  EXPECT_EQ(paths, ordered);
}

}  // namespace
}  // namespace iqgrep
