#include "app/templates/template_samples.hpp"

#include <algorithm>

#include "config/text.hpp"
#include "kernels/dc.hpp"

namespace iqgrep {
namespace {

/// One channel's samples from `first` on, which are fewer than `count` only at the end.
std::vector<Complex> read_channel(const Recording& file, int channel, std::int64_t first,
                                  std::int64_t count) {
  constexpr std::int64_t kBatch = 4096;
  std::vector<std::byte> stored(kBatch * file.channels * file.format.bytes());
  std::vector<Complex> decoded(kBatch * file.channels);
  std::vector<Complex> samples;
  for (Source::Read read; !read.ended && std::ssize(samples) < count;) {
    read = file.source->read(first + std::ssize(samples), std::min(kBatch, count - std::ssize(samples)),
                             stored.data());
    decode_samples(stored.data(), file.format, read.samples * file.channels, decoded.data());
    for (std::int64_t i = 0; i < read.samples; ++i) samples.push_back(decoded[i * file.channels + channel]);
  }
  return samples;
}

Signal widened(std::span<const Complex> samples) {
  Signal wide(samples.size());
  std::ranges::transform(samples, wide.begin(),
                         [](Complex sample) { return std::complex<double>(sample.re, sample.im); });
  return wide;
}

void check_limit(const Recording& file, std::int64_t length) {
  if (length <= kMaxTemplateLength) return;
  fail(
      "{}: longer than the limit of {} samples for a template; take the part that repeats, as "
      "FILE@START+LENGTH",
      file.label, kMaxTemplateLength);
}

Signal read_whole(const Recording& file, int channel) {
  check_limit(file, file.source->length().value_or(0));
  const std::vector<Complex> samples = read_channel(file, channel, 0, kMaxTemplateLength + 1);
  check_limit(file, std::ssize(samples));
  return widened(samples);
}

/// The rule of kernels/dc.hpp, for one of I and Q.
float agreed_dc(std::span<const Complex> samples, std::int64_t part, float Complex::*component) {
  std::vector<float> means(samples.size() / part);
  const int count = static_cast<int>(means.size());
  if (count < 3) return 0;
  for (int i = 0; i < count; ++i) {
    double sum = 0;
    for (const Complex sample : samples.subspan(i * part, part)) sum += finite_or_zero(sample).*component;
    means[i] = static_cast<float>(sum / static_cast<double>(part));
  }
  float dc = 0;
  for (int i = 0; i < count; ++i) dc += dc_vote(means.data(), count, i);
  return dc;
}

Stretch locate(const Recording& file, const Cut& cut) {
  const std::optional<std::int64_t> total = file.source->length();
  if (!total) fail("{}: a template cannot be cut from a pipe; save the samples first", file.label);
  if (!file.rate_hz && (cut.start.in_seconds || cut.length.in_seconds)) {
    fail(
        "{0}: a cut by time needs the sample rate, which is unknown; count in samples, or give it as "
        "{0}@START+LENGTH:rate=2.4M",
        file.label);
  }
  const std::int64_t start = whole_samples(cut.start, file.rate_hz, "a cut");
  const std::int64_t length = whole_samples(cut.length, file.rate_hz, "a cut");
  check_limit(file, length);
  if (length < 2 || start + length > *total) {
    fail("{}: cannot cut {} from sample {} on; a cut takes at least 2, and must end within the file's {}",
         file.label, counted(length, "sample"), start, *total);
  }
  return {start, start + length};
}

Signal read_cut(const Recording& file, int channel, const Cut& cut, bool keep_dc) {
  constexpr std::int64_t kMostAround = 8 * kMaxTemplateLength;
  const Stretch wanted = locate(file, cut);
  const std::int64_t total = *file.source->length();
  // As in a search, a part is no shorter than the template, so that its own mean cannot win the vote.
  const std::int64_t part = round_up(wanted.size(), std::int64_t{kChunk});
  const std::int64_t count = std::min({kMostParts * part, kMostAround, total});
  const std::int64_t first =
      std::clamp<std::int64_t>(wanted.begin - (count - wanted.size()) / 2, 0, total - count);
  std::vector<Complex> around = read_channel(file, channel, first, count);

  const Complex dc =
      keep_dc ? Complex{}
              : Complex{agreed_dc(around, part, &Complex::re), agreed_dc(around, part, &Complex::im)};
  const std::span<Complex> samples = std::span(around).subspan(wanted.begin - first, wanted.size());
  for (Complex& sample : samples) sample = clean(sample, dc);
  return widened(samples);
}

}  // namespace

Signal template_samples(const Recording& file, const TemplateSettings& settings) {
  if (file.channels > 1 && !settings.channel && !settings.cut) {
    fail("{0}: this has {1} channels, but a template has one; choose it, as in {0}:channel=0", file.label,
         file.channels);
  }
  const int channel = settings.channel.value_or(0);
  if (channel >= file.channels) {
    fail("{}: there is no channel {}, as it has {}, counted from 0", file.label, channel,
         counted(file.channels, "channel"));
  }
  return settings.cut ? read_cut(file, channel, *settings.cut, settings.keep_dc) : read_whole(file, channel);
}

}  // namespace iqgrep
