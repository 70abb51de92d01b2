#pragma once

#include "app/output/escaped_names.hpp"
#include "app/output/hit_format.hpp"

namespace iqgrep {

/// Formats hits as CSV, with a column for every field that a hit can have.
class Csv : public HitFormat {
 public:
  Csv();

  [[nodiscard]] std::string heading() const override;
  std::string_view format(std::span<const Hit> hits) override;

 private:
  std::string text_;
  EscapedNames names_;
};

}  // namespace iqgrep
