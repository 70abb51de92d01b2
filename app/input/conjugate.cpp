#include "app/input/conjugate.hpp"

#include <algorithm>
#include <cstring>
#include <limits>

namespace iqgrep {
namespace {

template <class Stored>
Stored negated(Stored value) {
  using Limits = std::numeric_limits<Stored>;
  if constexpr (std::is_unsigned_v<Stored>)
    return static_cast<Stored>(~value);  // Zero is the range's midpoint.
  return Limits::is_integer && value == Limits::min() ? Limits::max() : static_cast<Stored>(-value);
}

template <class Stored>
void negate_each_q(std::byte* stored, std::int64_t pairs, bool big_endian) {
  for (std::int64_t i = 0; i < pairs; ++i) {
    std::byte* q = stored + (2 * i + 1) * sizeof(Stored);
    if (big_endian) std::reverse(q, q + sizeof(Stored));
    Stored value;
    std::memcpy(&value, q, sizeof value);
    value = negated(value);
    std::memcpy(q, &value, sizeof value);
    if (big_endian) std::reverse(q, q + sizeof(Stored));
  }
}

class Conjugator : public Source {
 public:
  Conjugator(std::unique_ptr<Source> source, Frame frame) : source_(std::move(source)), frame_(frame) {}

  [[nodiscard]] std::optional<std::int64_t> length() const override { return source_->length(); }

  Read read(std::int64_t first, std::int64_t count, std::byte* stored) override {
    const Read got = source_->read(first, count, stored);
    with_component_type(frame_.format.component, [&]<class Stored>(Stored) {
      negate_each_q<Stored>(stored, got.samples * frame_.channels, frame_.format.big_endian);
    });
    return got;
  }

 private:
  std::unique_ptr<Source> source_;
  Frame frame_;
};

}  // namespace

std::unique_ptr<Source> conjugated(std::unique_ptr<Source> source, Frame frame) {
  return std::make_unique<Conjugator>(std::move(source), frame);
}

}  // namespace iqgrep
