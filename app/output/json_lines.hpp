#pragma once

#include "app/output/escaped_names.hpp"
#include "app/output/hit_format.hpp"
#include "app/output/json_text.hpp"

namespace iqgrep {

/// Appends the fields that `aim` has, each after a comma.
void append_json(std::string& text, const Aim& aim);

/// Formats hits as JSON Lines.
class JsonLines : public HitFormat {
 public:
  std::string_view format(std::span<const Hit> hits) override;

 private:
  std::string text_;
  EscapedNames names_{json_string};
};

}  // namespace iqgrep
