#include "dsp/carriers/examiner.hpp"

#include "dsp/beams/bearing.hpp"
#include "dsp/carriers/background.hpp"
#include "dsp/carriers/follower.hpp"

namespace iqgrep {
namespace {

/// The noise in a snippet.
struct Levels {
  Levels(const Snippet& snippet, double wide)
      : background(snippet, {0, snippet.blocks()}),
        steady(background.level(wide)),
        blocks(snippet.blocks(), steady.power) {
    // A burst of noise raises the level of its own blocks alone.
    for (int block = 0; snippet.blocks() > 1 && block < snippet.blocks(); ++block)
      blocks[block] = Background(snippet, {block, block + 1}).level(steady.power).power;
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

  Background background;
  Background::Level steady;
  std::vector<double> blocks;
};

/// The channels' snippets, and last their beam's.
std::vector<Snippet> snippets_of(std::span<const Complex> values, const BeamPlan& beams, int beam) {
  const std::size_t each = values.size() / beams.channels_of(beam).size();
  std::vector<Snippet> snippets;
  for (; !values.empty(); values = values.subspan(each)) snippets.emplace_back(values.first(each));
  if (beams.forms_beams()) snippets.push_back(Snippet(snippets, beams.weights_of(beam)));
  return snippets;
}

bool is_on_a_shoulder(std::span<const Tone> stronger, int blocks) {
  constexpr double kShoulderBins = 12;
  return std::ranges::any_of(stronger, [&](const Tone& tone) {
    return tone.track.closest(times_of({0, blocks}, blocks)) < kShoulderBins;
  });
}

double loudest_part(const Signal& values) {
  const DwellParts parts{static_cast<int>(values.size())};
  double loudest = 0;
  for (int part = 0; part < parts.count(); ++part) {
    const Range blocks = parts.blocks_of(part);
    double sum = 0;
    for (int block = blocks.begin; block < blocks.end; ++block) sum += std::norm(values[block]);
    loudest = std::max(loudest, sum / blocks.size());
  }
  return loudest;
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
  carrier = {carrier.lit,
             carrier.row,
             Carrier::Verdict::kRejected,
             {carrier.row, carrier.unscaled(carrier.lit.power)},
             neighbours.tones.size()};

  // It is judged on its own row, once stronger carriers have all that they could explain.
  const auto stronger = std::span(neighbours.tones).first(neighbours.stronger);
  std::optional<Snippet> reduced;
  if (!stronger.empty())
    Snippet::subtract(stronger, std::nullopt, wide, {&reduced.emplace(snippets.back()), 1});
  const Snippet& rest = reduced ? *reduced : snippets.back();
  Levels levels(rest, wide);
  const double judged = levels.score([&](int block) { return rest.power(block, 0); });
  const double needed = is_fixed ? threshold : levels.raised(threshold);
  if (!(judged > needed) ||
      (is_on_a_shoulder(stronger, blocks) && !levels.background.is_narrow_line(levels.steady.power)))
    return carrier;

  Follower follower(rest, levels.blocks);
  Track track = follower.climb({});
  if (!neighbours.tones.empty()) {
    Snippet::subtract(neighbours.tones, Tone{track, loudest_part(follower.along(track))}, wide, snippets);
    levels = Levels(snippets.back(), wide);
    follower = Follower(snippets.back(), levels.blocks);
    track = follower.climb(track);
  }
  const Signal matches = follower.along(track);
  carrier.tone = {{carrier.row.middle + track.middle, carrier.row.sweep + track.sweep},
                  loudest_part(matches)};
  Detection& detection = carrier.detection = measure(carrier.tone.track, matches, levels, size);
  const Track dc = Track{}.seen_from(carrier.row, size);
  const bool is_dc = follower.reaches(dc) && follower.score(dc) - 1 > (detection.score - 1) / 2;
  carrier.verdict = is_dc ? Carrier::Verdict::kDc : Carrier::Verdict::kPassed;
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
