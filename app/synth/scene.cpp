#include "app/synth/scene.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <random>

#include "app/input/recording.hpp"
#include "app/templates/template_file.hpp"
#include "config/resolve.hpp"
#include "config/text.hpp"

namespace iqgrep {
namespace {

constexpr double kDefaultRateHz = 4e6;
constexpr double kDefaultLength = 1e6;
constexpr std::int64_t kDefaultRepeats = 5;
constexpr std::int64_t kMostRepeats = 500'000;  // Their truth must fit in SigMF metadata.

double default_rate(const std::vector<SignalSettings>& templates) {
  std::optional<double> highest;
  for (const SignalSettings& signal : templates) {
    const TemplateSettings& waveform = *signal.waveform;
    highest = std::max(highest, is_regular_file(waveform.path) ? TemplateFile(waveform).own_rate_hz()
                                                               : waveform.read.rate_hz);
  }
  return highest.value_or(kDefaultRateHz);
}

Signal with_unit_energy(Signal waveform) {
  double energy = 0;
  for (const std::complex<double> sample : waveform) energy += std::norm(sample);
  if (!std::isnormal(energy)) fail("expected a template that is finite and not all zero");
  for (std::complex<double>& sample : waveform) sample /= std::sqrt(energy);
  return waveform;
}

/// A real recording holds half of a signal and half of its mirror. This factor turns the two into step where
/// they overlap, and restores what a match takes.
std::complex<double> real_gain(const Emitter& emitter) {
  std::complex<double> overlap;
  for (double k = 0; const std::complex<double> sample : emitter.waveform)
    overlap += sample * sample * phasor(2 * emitter.offset * k++);
  return std::polar(2 / (1 + std::abs(overlap)), -std::arg(overlap) / 2);
}

class ScenePlanner {
 public:
  explicit ScenePlanner(const SynthSettings& settings) : settings_(settings), random_(settings.seed) {
    const ReadSettings& facts = settings.recording.read;
    const auto listed = settings.beams.array ? std::ssize(settings.beams.array->listed_m) : 0;
    scene_.frame = {facts.format.value_or(SampleFormat{}), facts.channels.value_or(std::max<int>(listed, 1))};
    scene_.rate_hz = facts.rate_hz ? *facts.rate_hz : default_rate(settings.templates);
    scene_.capture = {0, facts.center_hz, facts.start_time};
    if (!settings.beams.array) return;
    if (scene_.frame.channels == 1) fail("--array needs the number of its antennas, such as --channels 4");
    positions_ =
        resolve_beams(settings.beams, scene_.frame.channels, {scene_.rate_hz, facts.center_hz}).positions;
  }

  Scene plan() && {
    scene_.emitters.resize(settings_.templates.size() + settings_.carriers.size());
    for_each_signal(&ScenePlanner::shape);
    scene_.length = settings_.length ? whole(*settings_.length) : whole({needed_});
    if (scene_.length == 0) fail("--length is less than one sample; give a longer time");
    for_each_signal(&ScenePlanner::schedule);
    for_each_signal(&ScenePlanner::aim);
    return std::move(scene_);
  }

 private:
  /// `place` spreads the signals of one kind between 0 and 1.
  using Step = void (ScenePlanner::*)(const SignalSettings&, double place, Emitter&);

  void for_each_signal(Step step) {
    auto emitter = scene_.emitters.begin();
    for (const std::vector<SignalSettings>* kind : {&settings_.templates, &settings_.carriers}) {
      for (double index = 0; const SignalSettings& signal : *kind) {
        try {
          (this->*step)(signal, ++index / static_cast<double>(kind->size() + 1), *emitter++);
        } catch (const Error& error) {
          fail("{}; {}", signal.origin, error.what());
        }
      }
    }
  }

  [[nodiscard]] std::int64_t whole(Duration duration) const {
    return whole_samples(duration, scene_.rate_hz, "");
  }

  /// All that does not depend on the recording's length, which it raises to what the signal needs.
  void shape(const SignalSettings& signal, double place, Emitter& emitter) {
    emitter.first = whole(signal.at.value_or(Duration{}));
    emitter.snr_db = signal.snr_db;
    emitter.offset = signal.offset_hz ? *signal.offset_hz / scene_.rate_hz : signal.waveform ? 0 : place / 4;
    double span = 0;
    if (signal.waveform) {
      const TemplateFile file(*signal.waveform);
      if (!file.samples_file().empty()) scene_.template_files.push_back(file.samples_file());
      emitter.name = signal.waveform->name;
      emitter.waveform = with_unit_energy(file.at_rate(scene_.rate_hz).samples);
      emitter.length = std::ssize(emitter.waveform);
      emitter.every = signal.every ? signal.every->value * (signal.every->in_seconds ? scene_.rate_hz : 1)
                                   : 2.0 * emitter.length * std::ssize(settings_.templates);
      if (emitter.every < 1) fail("expected repeats at least one sample apart");
      span = emitter.every * signal.repeats.value_or(signal.at && !signal.every ? 1 : kDefaultRepeats) +
             emitter.length;
    } else {
      emitter.name = "carrier";
      emitter.carrier_size = signal.carrier_size;
      emitter.drift = signal.drift_hz_per_s / (scene_.rate_hz * scene_.rate_hz);
      span = signal.length ? whole(*signal.length) : signal.carrier_size;
    }
    needed_ = std::max(needed_, emitter.first + span);
  }

  void schedule(const SignalSettings& signal, double place, Emitter& emitter) {
    const std::int64_t room = scene_.length - emitter.first;
    if (!signal.waveform) {
      emitter.length = std::max<std::int64_t>(signal.length ? whole(*signal.length) : room, 1);
    } else if (room >= emitter.length) {
      spread(signal, place, emitter);
    }
    planted_ += emitter.repeats;
    if (planted_ > kMostRepeats)
      fail("that passes the limit of {} planted signals; give fewer repeats", kMostRepeats);
    if (const double end = emitter.first + std::round(emitter.every * (emitter.repeats - 1)) + emitter.length;
        end > static_cast<double>(scene_.length)) {
      fail("it ends at sample {:.0f}, but the recording has {}; give a longer --length", end, scene_.length);
    }
    const double last_offset = emitter.offset + emitter.drift * static_cast<double>(emitter.length);
    if (const double farthest = std::max(std::abs(emitter.offset), std::abs(last_offset)); farthest > 0.5) {
      fail("it reaches {:.10g} Hz from the centre, which is over half the sample rate; give a higher --rate",
           farthest * scene_.rate_hz);
    }
  }

  /// Fills in whichever of a template's start, spacing and repeats were not given.
  void spread(const SignalSettings& signal, double place, Emitter& emitter) const {
    const std::int64_t room = scene_.length - emitter.first;
    const auto length = static_cast<double>(emitter.length);
    if (!signal.every) {
      emitter.repeats =
          signal.repeats.value_or(signal.at ? 1 : std::min(kDefaultRepeats, room / emitter.length));
      emitter.every = static_cast<double>(std::max(room / emitter.repeats, emitter.length));
    }
    if (!signal.at) {
      const double spare = room - length - emitter.every * (signal.repeats.value_or(1) - 1);
      emitter.first =
          static_cast<std::int64_t>(place * std::max(std::min(emitter.every - length, spare), 0.0));
    }
    if (signal.every) {
      const double starts = static_cast<double>(scene_.length - emitter.first) - length;
      emitter.repeats =
          signal.repeats.value_or(static_cast<std::int64_t>((starts + 0.25) / emitter.every) + 1);
    }
  }

  void aim(const SignalSettings& signal, double /*place*/, Emitter& emitter) {
    if (signal.azimuth_deg && positions_.empty()) fail("an azimuth needs --array, such as --array line:0.13");
    // A carrier's SNR builds up over an FFT, and any signal's over the antennas of a beam.
    const double summed = std::max<double>(emitter.carrier_size, 1) * std::max<double>(positions_.size(), 1);
    const double amplitude = std::sqrt(std::pow(10, signal.snr_db / 10) / summed);
    const std::complex<double> turn =
        scene_.frame.format.is_complex ? phasor(std::ldexp(random_(), -64)) : real_gain(emitter);
    emitter.gains.assign(scene_.frame.channels, amplitude * turn);
    if (positions_.empty()) return;
    emitter.azimuth_deg = signal.azimuth_deg.value_or(0);
    const double azimuth = *emitter.azimuth_deg * std::numbers::pi / 180;
    const double stretch = 1 + emitter.offset * scene_.rate_hz / *scene_.capture.center_hz;
    for (auto gain = emitter.gains.begin(); const Position& antenna : positions_)
      *gain++ *= phasor(stretch * (antenna.x * std::sin(azimuth) + antenna.y * std::cos(azimuth)));
  }

  const SynthSettings& settings_;
  std::mt19937_64 random_;
  Scene scene_;
  std::vector<Position> positions_;
  double needed_ = kDefaultLength;
  std::int64_t planted_ = 0;
};

}  // namespace

Scene plan_scene(const SynthSettings& settings) { return ScenePlanner(settings).plan(); }

}  // namespace iqgrep
