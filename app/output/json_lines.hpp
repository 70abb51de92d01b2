#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>

#include "app/output/hit_format.hpp"

namespace iqgrep {

/// Appends the fields that `aim` has, each after a comma.
void append_json(std::string& text, const Aim& aim);

/// Formats hits as JSON Lines.
class JsonLines : public HitFormat {
 public:
  std::string_view format(std::span<const Hit> hits) override;

 private:
  const std::string& quoted(std::string_view name);

  std::string text_;
  std::map<std::string, std::string, std::less<>> quoted_;  ///< So that each name is escaped once.
};

}  // namespace iqgrep
