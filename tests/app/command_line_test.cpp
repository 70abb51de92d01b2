#include "app/command_line.hpp"

#include "tests/config/scratch.hpp"

namespace iqgrep {
namespace {

class CommandLine : public testing::Test {
 protected:
  /// Options over a file with an array, a template search and a carrier search.
  Settings over_file(std::vector<const char*> arguments) {
    const Path file = scratch_.write("site.yaml",
                                     "input: {paths: a.cu8}\n"
                                     "beams: {array: 'line:1', azimuths: 60}\n"
                                     "searches: [{templates: t.cf32}, {carrier: 64}]\n");
    arguments.insert(arguments.begin(), {"iqgrep", "scan", "-c", file.c_str()});
    return std::get<Settings>(
        parse_command_line(static_cast<int>(arguments.size()), arguments.data()).action);
  }

  /// Whether each of the file's searches has `member` after these options.
  template <class Member>
  std::vector<bool> reach(Member member, const std::vector<const char*>& arguments) {
    std::vector<bool> reached;
    for (const SearchSettings& search : over_file(arguments).searches)
      reached.push_back((search.*member).has_value());
    return reached;
  }

  Scratch scratch_;
};

TEST_F(CommandLine, ASearchOptionGoesWhereItFits) {
  const std::vector<bool> templates{true, false};
  const std::vector<bool> carriers{false, true};
  const std::vector<bool> both{true, true};
  EXPECT_EQ(reach(&SearchSettings::carrier, {"--carrier", "128", "-t", "u.cf32"}), carriers);
  EXPECT_EQ(reach(&SearchSettings::drifts, {"--drifts", "200"}), carriers);
  EXPECT_EQ(reach(&SearchSettings::guard, {"--guard", "10"}), templates);
  EXPECT_EQ(reach(&SearchSettings::integrate, {"--integrate", "4"}), carriers);
  EXPECT_EQ(reach(&SearchSettings::integrate, {"--integrate", "4", "--period", "1ms"}), both);
  EXPECT_EQ(reach(&SearchSettings::offsets, {"--offsets", "5k"}), both);
  EXPECT_EQ(reach(&SearchSettings::offsets, {"--offsets", "0:5k:1k"}), templates);
  EXPECT_EQ(reach(&SearchSettings::threshold, {"--threshold", "0.5"}), templates);
  EXPECT_EQ(reach(&SearchSettings::threshold, {"--threshold", "5"}), carriers);
}

TEST_F(CommandLine, WeightsReplaceAFilesArrayAndItsAzimuths) {
  const BeamSettings beams = over_file({"--weights", "w.npy"}).beams;
  EXPECT_EQ(beams.weights, "w.npy");
  EXPECT_FALSE(beams.array || beams.azimuths);
}

TEST_F(CommandLine, BenchTakesCarriersAndBeams) {
  const char* arguments[] = {"iqgrep",        "bench",        "--carrier=32Ki",
                             "--integrate=8", "--channels=5", "--beams=12"};
  const auto bench = std::get<BenchSettings>(parse_command_line(6, arguments).action);
  EXPECT_EQ(bench.carrier, 32768);
  EXPECT_EQ(bench.integrate, 8);
  EXPECT_EQ(bench.channels, 5);
  EXPECT_EQ(bench.beams, 12);
}

}  // namespace
}  // namespace iqgrep
