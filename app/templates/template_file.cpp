#include "app/templates/template_file.hpp"

#include <cmath>

#include "app/input/recording.hpp"
#include "config/text.hpp"

namespace iqgrep {

TemplateFile::TemplateFile(const TemplateSettings& settings) : waveform_{settings.path.string()} {
  const Recording file = open_recording(settings.path, settings.read, 1, Role::kTemplate);
  if (file.channels > 1) {
    fail("{}: this has {} channels, but a template has one; save one channel as a file of its own",
         file.label, file.channels);
  }
  rate_hz_ = file.rate_hz;
  samples_file_ = file.samples_files.front();

  constexpr std::int64_t kBatch = 4096;
  std::vector<std::byte> stored(kBatch * file.format.bytes());
  std::vector<Complex> decoded(kBatch);
  for (Source::Read read;;) {
    if (file.source->length().value_or(length()) > kMaxTemplateLength) {
      fail("{}: longer than the limit of {} samples for a template; cut it down to the part that repeats",
           file.label, kMaxTemplateLength);
    }
    if (read.ended) return;
    read = file.source->read(length(), kBatch, stored.data());
    decode_samples(stored.data(), file.format, read.samples, decoded.data());
    for (const Complex sample : std::span(decoded).first(read.samples)) {
      waveform_.samples.emplace_back(sample.re, sample.im);
    }
  }
}

const Template& TemplateFile::at_rate(std::optional<double> rate_hz) const {
  constexpr double kHarmlessSlip = 0.05;  // Samples over the whole template, as from a rate that was rounded.
  if (rate_hz_ && rate_hz &&
      std::abs(*rate_hz / *rate_hz_ - 1) * static_cast<double>(length()) > kHarmlessSlip) {
    fail("the template {} has a sample rate of {} Hz and the recording {} Hz; resample the template to match",
         waveform_.name, *rate_hz_, *rate_hz);
  }
  return waveform_;
}

}  // namespace iqgrep
