#include "dsp/carriers/examiner.hpp"

#include "dsp/beams/bearing.hpp"
#include "dsp/carriers/background.hpp"
#include "dsp/carriers/follower.hpp"

namespace iqgrep {
namespace {

/// The noise in a snippet.
struct Levels {
  Levels(const Snippet& snippet, double wide)
      : steady(Background(snippet, {0, snippet.blocks()}).level(wide)) {
    for (int block = 0; block < snippet.blocks(); ++block) {
      // A burst of noise raises the level of its own blocks alone.
      const Background own(snippet, {block, block + 1});
      const double level = snippet.blocks() > 1 ? own.level(steady.power).power : steady.power;
      blocks.push_back(own.body(level));
      loudest += own.loudest() / level / snippet.blocks();
    }
  }

  /// The mean over the blocks of `power(block)` over their level.
  template <class Power>
  [[nodiscard]] double score(Power power) const {
    double sum = 0;
    for (int block = 0; block < std::ssize(blocks); ++block) sum += power(block) / blocks[block];
    return sum / static_cast<double>(blocks.size());
  }

  /// A level from a few bins is noisy, so the same false alarms need a higher threshold over it.
  [[nodiscard]] double raised(double threshold) const {
    return steady.bins > 0 ? threshold * std::exp((threshold - 1) * kBinsPerFreedom / (2 * steady.bins))
                           : threshold;
  }

  /// An uneven track with much less power than each block's loudest bin only crosses something that was not
  /// found.
  [[nodiscard]] bool dwarfs(double score) const {
    constexpr double kLoudestNoise = 6;
    return loudest - kLoudestNoise > 3 * score;
  }

  Background::Level steady;
  std::vector<double> blocks;
  double loudest = 0;  ///< The score of each block's loudest bin.
};

/// The channels' snippets, and last their beam's.
std::vector<Snippet> snippets_of(std::span<const Complex> values, const BeamPlan& beams, int beam) {
  const std::size_t each = values.size() / beams.channels_of(beam).size();
  std::vector<Snippet> snippets;
  for (; !values.empty(); values = values.subspan(each)) snippets.emplace_back(values.first(each));
  if (beams.forms_beams()) snippets.push_back(Snippet(snippets, beams.weights_of(beam)));
  return snippets;
}

/// The mean power of each part of a dwell.
std::vector<double> part_powers(const Signal& values) {
  const DwellParts parts{static_cast<int>(values.size())};
  std::vector<double> powers(parts.count());
  for (int block = 0; block < parts.blocks; ++block) {
    const int part = parts.part_of(block);
    powers[part] += std::norm(values[block]) / parts.blocks_of(part).size();
  }
  return powers;
}

/// What subtracting some tones may leave in the track's darkest part, as no tone is known exactly.
double remnant_of(std::span<const Tone> tones, DwellParts parts) {
  constexpr double kShare = 0.02;
  constexpr double kSlack = 2;
  double least = INFINITY;
  for (int part = 0; part < parts.count(); ++part) {
    double leak = 0;
    for (const Tone& tone : tones)
      leak += tone.power * tone.track.leak(times_of(parts.blocks_of(part), parts.blocks), kSlack);
    least = std::min(least, leak);
  }
  return kShare * least;
}

/// A real carrier wanders and is modulated, so subtracting it leaves shoulders. Another carrier near it must
/// be a narrow line on top of those: in the whole dwell, or else in most of its parts.
bool is_a_shoulder(const Snippet& rest, std::span<const Tone> stronger, double level, double threshold) {
  constexpr double kShoulderBins = 12;
  constexpr double kResolution = 2.5;
  const DwellParts parts{rest.blocks()};
  const Range all{0, parts.blocks};
  const auto is_near = [&](const Tone& tone) {
    return tone.track.closest(times_of(all, all.end)) < kShoulderBins;
  };
  if (std::ranges::any_of(stronger,
                          [&](const Tone& tone) { return tone.track.furthest(parts.blocks) < kResolution; }))
    return true;
  if (std::ranges::none_of(stronger, is_near) || Background(rest, all).is_narrow_line(level, threshold))
    return false;
  int narrow = 0;
  for (int part = 0; part < parts.count(); ++part)
    narrow += Background(rest, parts.blocks_of(part)).is_narrow_line(level, threshold) ? 1 : 0;
  return 2 * narrow <= parts.count();
}

/// Whether DC explains much of what was found on `track`. DC wanders, so close by a smaller share is enough,
/// and a carrier must hold most of the power there.
bool is_dc(const Follower& follower, Track dc, Track track, int blocks, double level) {
  if (!follower.reaches(dc)) return false;
  const double apart = (track - dc).furthest(blocks);
  return apart < 1.5 || follower.score(dc) - 1 > (apart < 3 ? 0.125 : 0.5) * (follower.score(track) - 1) ||
         (apart < 8 && follower.share(track, level) < 0.7);
}

Wavefront wavefront_of(std::span<const Snippet> channels, Track track, std::span<const double> levels) {
  const auto count = static_cast<int>(channels.size());
  std::vector<Signal> matches;
  for (const Snippet& channel : channels) matches.push_back(Follower(channel, levels).along(track));
  Wavefront front(count);
  Signal values(count);
  for (int block = 0; block < std::ssize(levels); ++block) {
    const double weight = 1 / std::sqrt(levels[block]);
    for (int i = 0; i < count; ++i) values[i] = matches[i][block] * weight;
    front.add(values, front.matched);
    for (int bin = -Snippet::kReach; bin < Snippet::kReach; ++bin) {
      if (std::abs(bin) <= kNearGap) continue;
      for (int i = 0; i < count; ++i) values[i] = channels[i].at(block, bin) * weight;
      front.add(values, front.rest);
      ++front.freedom;
    }
  }
  return front;
}

Detection measure(Track track, const Signal& matches, const Levels& levels, int size) {
  const auto blocks = static_cast<double>(matches.size());
  const double score = levels.score([&](int block) { return std::norm(matches[block]); });
  const double snr = std::max(score - 1, 1e-12) / kTaperEfficiency;
  return {.length = std::ssize(matches) * size,
          .offset = std::remainder(track.at(-blocks / 2) / size, 1),
          .drift = track.sweep / size / size,
          .score = score,
          .snr_db = 10 * std::log10(snr),
          .power_dbfs = 10 * std::log10(snr / levels.score([](int /*block*/) { return 1.0; }) / size),
          .phase_rad = std::arg(matches[0])};
}

}  // namespace

Carrier Examiner::examine(Carrier carrier, const Neighbours& neighbours,
                          std::span<const Complex> values) const {
  std::vector<Snippet> snippets = snippets_of(values, beams, carrier.lit.beam);
  const int blocks = snippets[0].blocks();
  const double wide = carrier.unscaled(carrier.lit.level);

  // It is judged on its own row, once stronger carriers have all that they could explain.
  const auto stronger = std::span(neighbours.tones).first(neighbours.stronger);
  std::optional<Snippet> reduced;
  if (!stronger.empty())
    Snippet::subtract(stronger, std::nullopt, wide, {&reduced.emplace(snippets.back()), 1});
  const Snippet& rest = reduced ? *reduced : snippets.back();
  Levels levels(rest, wide);
  const double judged = levels.score([&](int block) { return rest.power(block, 0); });
  const double needed = is_fixed ? threshold : levels.raised(threshold);
  const double left = levels.score([&](int block) { return rest.power(block, 0) * levels.blocks[block]; });
  carrier = {carrier.lit, carrier.row, Carrier::Verdict::kRejected, {carrier.row, left}, neighbours.tones};
  if (!(judged > needed) || left < remnant_of(stronger, {blocks}) ||
      is_a_shoulder(rest, stronger, levels.steady.power, threshold))
    return carrier;

  Follower follower(rest, levels.blocks);
  Track track = follower.follow({}, wide);
  if (!neighbours.tones.empty()) {
    Snippet::subtract(neighbours.tones, Tone{track, std::ranges::max(part_powers(follower.along(track)))},
                      wide, snippets);
    levels = Levels(snippets.back(), wide);
    follower = Follower(snippets.back(), levels.blocks);
    track = follower.follow(track, wide);
  }
  if (!follower.reaches(track, 1)) return carrier;  // Its true track lies further out.
  const Signal matches = follower.along(track);
  const Track refined = carrier.row + track;
  Detection& detection = carrier.detection = measure(refined, matches, levels, size);
  const auto [darkest, loudest] = std::ranges::minmax(part_powers(matches));
  if (darkest < loudest / 4 && levels.dwarfs(detection.score)) return carrier;
  carrier.tone = {refined, loudest};
  carrier.verdict = is_dc(follower, Track{}.seen_from(carrier.row, size), track, blocks, wide)
                        ? Carrier::Verdict::kDc
                        : Carrier::Verdict::kPassed;
  detection.score = std::max(detection.score, judged);
  detection.threshold = needed;

  int beam = carrier.lit.beam;
  if (beams.aperture) {
    const Wavefront front = wavefront_of(std::span(snippets).first(beams.channels), track, levels.blocks);
    const Bearing bearing =
        find_bearing(front, beams, beam, std::remainder(carrier.tone.track.middle / size, 1));
    detection.azimuth_deg = bearing.azimuth;
    beam = bearing.beam;
  }
  beams.label(detection, beam);
  return carrier;
}

}  // namespace iqgrep
