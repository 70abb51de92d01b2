#include <nlohmann/json.hpp>

#include "tests/system/command.hpp"

namespace iqgrep {
namespace {

/// Runs the manual's own lines on real recordings, and judges them by what their template files find.
class Recipes : public Program {
 protected:
  using Names = std::map<std::string, std::string>;

  void SetUp() override {
    if (!exists(recordings_)) GTEST_SKIP() << "there is no " << recordings_;
  }

  /// The manual's line that searches `file`, and holds `text`.
  [[nodiscard]] std::string recipe(const std::string& file, const std::string& text) const {
    std::ifstream manual(source_ / "docs/recipes.md");
    for (std::string line; std::getline(manual, line);) {
      if (line.starts_with("iqgrep scan " + file) && line.find(text) != std::string::npos) return line;
    }
    return "false";
  }

  /// `names` gives the built-in's name for each template file that must be found.
  void check(const std::string& folder, const std::string& file, const Names& names,
             const std::string& text = "") {
    const auto truth = nlohmann::json::parse(std::ifstream(recordings_ / folder / "expected.json"));
    remove(scratch_ / file);
    create_symlink(recordings_ / folder / truth["recording"].get<std::string>(), scratch_ / file);
    const Outcome outcome = shell(recipe(file, text));
    ASSERT_EQ(outcome.status, 0) << outcome.err;

    std::vector<Fields> hits = outcome.hits();
    for (const std::string list : {"detections", "weaker_true_signals"}) {
      for (const auto& wanted : truth[list]) {
        const auto name = names.find(wanted["template"].get<std::string>());
        if (name == names.end()) continue;
        const auto found = std::erase_if(hits, [&](const Fields& hit) {
          return hit.text.at("template") == name->second &&
                 std::abs(hit.number.at("sample") - wanted["start_sample"].get<double>()) <= 2 &&
                 std::abs(hit.number.at("offset_hz") - wanted["frequency_hz"].get<double>()) <=
                     truth["tolerances"]["frequency_hz"].get<double>();
        });
        EXPECT_TRUE(found == 1 || (found == 0 && list != "detections")) << wanted;
      }
    }
    // The truth of an integrated search covers only its first dwell.
    for (const Fields& hit : hits) {
      EXPECT_GE(hit.number.at("sample") + hit.number.at("length"),
                truth["search"]["sample_count"].get<double>());
      EXPECT_THAT(names, testing::Contains(testing::Pair(testing::_, hit.text.at("template"))));
    }
  }

  static Names satellites(std::initializer_list<int> prns) {
    Names names;
    for (const int prn : prns) names["prn" + std::to_string(prn)] = "gps-l1ca:prn=" + std::to_string(prn);
    return names;
  }

  const std::filesystem::path source_ = IQGREP_SOURCE;
  const std::filesystem::path recordings_ = source_ / "../shared/recordings";
};

TEST_F(Recipes, Gps) { check("gps_iq", "gps.bin", satellites({16, 18, 26, 29, 31, 32})); }

TEST_F(Recipes, GpsOnAnIf) {
  check("gps_real_if", "gps-if.bin", satellites({10, 12, 23, 24, 25, 29, 31, 32}));
}

TEST_F(Recipes, Lte) { check("lte_pss", "lte.bin", {{"pss1", "lte-pss:nid2=1"}}); }

TEST_F(Recipes, Wifi) { check("wifi_ltf", "wifi.dat", {{"ltf", "wifi-ltf"}}); }

TEST_F(Recipes, ModeS) {
  check("adsb", "adsb.bin", {{"preamble", "mode-s"}});
  check("adsb", "adsb.bin", {{"first_message", "mode-s:bits=0x8f4d2023587f345e35837e2218b2"}}, "bits");
}

TEST_F(Recipes, WirelessMbus) {
  check("wmbus_fsk", "meters.cu8", {{"t1_sync", "wmbus-t1"}});
  check("wmbus_fsk", "meters.cu8", {{"t1_sync", "fsk:bits=010101010000111101,baud=100k,deviation=50k"}},
        "fsk");
}

}  // namespace
}  // namespace iqgrep
