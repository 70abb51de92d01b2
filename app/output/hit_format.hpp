#pragma once

#include <span>
#include <string>
#include <string_view>

#include "app/output/hit.hpp"

namespace iqgrep {

/// Turns hits into lines of text.
class HitFormat {
 public:
  virtual ~HitFormat() = default;

  /// What a file begins with, even if it has no hit.
  [[nodiscard]] virtual std::string heading() const { return {}; }
  /// The text lasts until the next call.
  virtual std::string_view format(std::span<const Hit> hits) = 0;
};

}  // namespace iqgrep
