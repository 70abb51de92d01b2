#include "app/output/sample_history.hpp"

#include <algorithm>

namespace iqgrep {

void SampleHistory::add(std::int64_t first, std::span<const std::byte> stored, std::int64_t settled_to) {
  if (held_.empty() || first != held_.end) {
    held_ = {first, first};
    bytes_.clear();
  }
  const std::int64_t kept_from = std::clamp(settled_to - kMargin, held_.begin, held_.end);
  bytes_.erase(bytes_.begin(), bytes_.begin() + (kept_from - held_.begin) * frame_.bytes());
  bytes_.insert(bytes_.end(), stored.begin(), stored.end());
  held_ = {kept_from, held_.end + std::ssize(stored) / frame_.bytes()};
}

std::span<const std::byte> SampleHistory::stored(Stretch samples) const {
  return std::span(bytes_).subspan((samples.begin - held_.begin) * frame_.bytes(),
                                   samples.size() * frame_.bytes());
}

std::vector<Complex> SampleHistory::decoded(Stretch samples, int channel) const {
  std::vector<Complex> values(samples.size() * frame_.channels);
  decode_samples(stored(samples).data(), frame_.format, values.size(), values.data());
  for (std::int64_t i = 0; i < samples.size(); ++i)
    values[i] = finite_or_zero(values[i * frame_.channels + channel]);
  values.resize(samples.size());
  return values;
}

}  // namespace iqgrep
