#include "app/input/names.hpp"

#include <cmath>
#include <regex>
#include <set>

#include "app/file.hpp"
#include "app/input/encoding.hpp"
#include "app/input/paths.hpp"
#include "config/datatype.hpp"
#include "config/text.hpp"

namespace iqgrep {
namespace {

/// `prefix` is k, m (mega), g or empty. Nothing unless it is above 0.
std::optional<double> value_of(std::string number, const std::string& prefix = "") {
  std::ranges::replace(number, '_', '.');
  // As an exponent, the prefix leaves 433.92M a whole number.
  if (!prefix.empty()) number += prefix == "k" ? "e3" : prefix == "m" ? "e6" : "e9";
  const double value = std::strtod(number.c_str(), nullptr);
  return std::isfinite(value) && value > 0 ? std::optional(value) : std::nullopt;
}

/// `groups` hold the year, month, day, hour, minute and second.
std::optional<Utc> time_of(const std::smatch& match, const std::array<int, 6>& groups) {
  const auto field = [&](int index) { return std::stoi(match[groups[index]]); };
  return utc_of(field(0), field(1), field(2), field(3), field(4), field(5));
}

void read_time(const std::string& name, Facts& facts) {
  static const std::regex kDateFirst(
      R"((?:^|\D)(\d{4})(\d\d)(\d\d)[-_t]?(\d\d)(\d\d)(\d\d)(?:(z)(?![a-z])|(?!\d)))");
  static const std::regex kSdrPlusPlus(R"((\d\d)-(\d\d)-(\d\d)_(\d\d)-(\d\d)-(\d{4}))");
  std::smatch match;
  if (std::regex_search(name, match, kDateFirst)) {
    const bool is_utc = match[7].matched || name.starts_with("gqrx_");
    (is_utc ? facts.captures.front().time : facts.clock_time) = time_of(match, {1, 2, 3, 4, 5, 6});
  } else if (std::regex_search(name, match, kSdrPlusPlus)) {
    facts.clock_time = time_of(match, {6, 5, 4, 1, 2, 3});
  }
}

/// The recorders that give the centre and the rate fixed places. Returns whether it is one of them.
bool read_fixed_places(const std::string& name, Facts& facts) {
  static const std::regex kGqrx(R"(gqrx_\d{8}_\d{6}_(\d+)()_(\d+)()_fc)");
  static const std::regex kOsmocom(R"(-f([\d.]+e[-+]\d+)()-s([\d.]+e[-+]\d+)())");
  static const std::regex kUrh(R"(-(\d+(?:[_.]\d+)?)([kmg]?)hz-(\d+(?:[_.]\d+)?)([kmg]?)sps)");
  for (const std::regex* pattern : {&kGqrx, &kOsmocom, &kUrh}) {
    std::smatch match;
    if (!std::regex_search(name, match, *pattern)) continue;
    facts.captures.front().center_hz = value_of(match[1], match[2]);
    facts.rate_hz = value_of(match[3], match[4]);
    if (pattern == &kGqrx && name.ends_with(".raw")) facts.format = SampleFormat{};
    return true;
  }
  return false;
}

/// Words such as 433.92M, 250k, 7255kHz and 2Msps, as rtl_433 and the WAV recorders write them.
void read_words(const std::string& name, const Path& path, Facts& facts) {
  static const std::regex kWord(R"((?:^|[^a-z\d.,])(\d+(?:\.\d+)?)([kmg]?)(hz|sps|)(?![a-z\d]))");
  std::set<std::optional<double>> centers;
  std::set<std::optional<double>> rates;
  const std::string extension = extension_of(path);
  // Elsewhere a lone 4MHz is as often the rate, as 40m is the band.
  bool lone_center_counts = datatype_of_extension(extension) || extension == ".wav" || extension == ".npy";
  for (std::sregex_iterator word(name.begin(), name.end(), kWord), end; word != end; ++word) {
    const std::string prefix = word->str(2);
    const std::string unit = word->str(3);
    if (unit == "sps" || (unit.empty() && prefix == "k")) rates.insert(value_of(word->str(1), prefix));
    if (unit == "hz" || (unit.empty() && prefix == "m")) centers.insert(value_of(word->str(1), prefix));
    if (unit.empty() && prefix == "m" && path.filename().native()[word->position(2)] == 'm')
      lone_center_counts = false;
  }
  if (rates.size() == 1) facts.rate_hz = *rates.begin();
  if (!lone_center_counts && !facts.rate_hz) return;
  if (centers.size() == 1) facts.captures.front().center_hz = *centers.begin();
  if (centers.size() > 1) {
    facts.warnings.push_back(
        fmt::format("{}: its name has {} frequencies, so none is taken as the centre; give --center, and "
                    "write a rate as 2400k or 2.4Msps",
                    path.string(), centers.size()));
  }
}

}  // namespace

Facts facts_in_name(const Path& path) {
  const std::string name = lowercase(path.filename().string());
  Facts facts;
  if (name.find_first_of("0123456789") == std::string::npos) return facts;
  read_time(name, facts);
  if (!read_fixed_places(name, facts)) read_words(name, path, facts);
  return facts;
}

Facts facts_in_sidecar(const Path& path) {
  constexpr std::int64_t kLongest = 1 << 12;
  Facts facts;
  if (extension_of(path) != ".c16" && extension_of(path) != ".c8") return facts;
  const Path sidecar = partner_of(path, ".txt");
  if (!is_plain_file(sidecar)) return facts;
  const File file = File::open(sidecar);
  const std::string text = lowercase(as_utf8(file.text_at(0, std::min(file.size().value_or(0), kLongest))));
  for (const std::string_view line : split(text, '\n')) {
    const std::vector<std::string_view> sides = split(line, '=');
    const auto name = fmt::format("{}: {}", file.name(), sides.front());
    if (sides.front() == "sample_rate") facts.rate_hz = parse_named(name, sides.back(), parse_rate);
    if (sides.front() == "center_frequency")
      facts.captures.front().center_hz = parse_named(name, sides.back(), parse_hertz);
  }
  return facts;
}

bool is_named_as_audio(const Path& path) { return lowercase(path.filename().string()).ends_with("_af.wav"); }

}  // namespace iqgrep
