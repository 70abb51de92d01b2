#include "app/templates/template_file.hpp"

#include <spdlog/spdlog.h>

#include <cmath>

#include "app/input/contents.hpp"
#include "app/templates/template_samples.hpp"
#include "config/text.hpp"
#include "dsp/waveforms/resample.hpp"

namespace iqgrep {
namespace {

double energy_of(const Signal& samples) {
  double energy = 0;
  for (const auto sample : samples) energy += std::norm(sample);
  return energy;
}

}  // namespace

TemplateFile::TemplateFile(const TemplateSettings& settings)
    : built_in_(settings.built_in),
      stored_{settings.built_in || settings.cut ? settings.typed : settings.path.string()} {
  if (built_in_) return;
  const Recording file = open_recording(settings.path, settings.read, 1, Role::kTemplate);
  // The 100k of sync_100k.cf32 is as often its symbol rate; a recorder would have written the centre too.
  const bool in_doubt = !settings.cut && file.origins.rate == kFromName && file.origins.center != kFromName;
  if (!in_doubt) rate_hz_ = file.rate_hz;
  samples_file_ = file.samples_files.front();
  stored_.samples = template_samples(file, settings);
}

const Template& TemplateFile::at_rate(std::optional<double> rate_hz) const {
  constexpr double kHarmlessSlip = 0.05;  // Samples over the whole template, as from a rate that was rounded.
  const bool slips = rate_hz_ && rate_hz &&
                     std::abs(*rate_hz / *rate_hz_ - 1) * static_cast<double>(length()) > kHarmlessSlip;
  if (!built_in_ && !slips) return stored_;
  if (!made_ || made_rate_hz_ != rate_hz) {
    made_ = made_at(rate_hz);
    made_rate_hz_ = rate_hz;
  }
  return *made_;
}

Template TemplateFile::made_at(std::optional<double> rate_hz) const try {
  return {stored_.name, built_in_
                            ? make_waveform(built_in_->waveform->name, built_in_->arguments, rate_hz).samples
                            : resampled_to(*rate_hz)};
} catch (const Error& error) {
  fail("the template {}: {}", stored_.name, error.what());
}

Signal TemplateFile::resampled_to(double rate_hz) const {
  constexpr double kWorthAWarning = 0.2;  // Shares of its energy.
  constexpr double kHopeless = 0.9;
  const double ratio = rate_hz / *rate_hz_;
  const double new_length = std::round(ratio * static_cast<double>(length()));
  if (new_length < 2 || new_length > kMaxTemplateLength) {
    fail(
        "resampled from {} Hz to {} Hz its length would be {:.0f}; expected from 2 to the limit of {} "
        "samples, so check both rates",
        *rate_hz_, rate_hz, new_length, kMaxTemplateLength);
  }
  Signal samples = resampled(stored_.samples, ratio);
  const double lost = ratio < 1 ? 1 - energy_of(samples) / ratio / energy_of(stored_.samples) : 0;
  if (lost > kWorthAWarning) {
    const std::string message = fmt::format(
        "{:.0f}% of its energy lies outside the recording's band, and is lost when it is resampled from {} "
        "Hz to {} Hz; check both rates, and that it is centred on 0 Hz",
        100 * lost, *rate_hz_, rate_hz);
    if (lost > kHopeless) throw Error(message);
    spdlog::warn("the template {}: {}", stored_.name, message);
  }
  return samples;
}

}  // namespace iqgrep
