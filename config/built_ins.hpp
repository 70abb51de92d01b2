#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "config/settings.hpp"

namespace iqgrep {

/// A template for each member that a built-in's parameters ask for.
std::vector<TemplateSettings> parse_built_in(const Waveform& waveform,
                                             std::optional<std::string_view> parameters);

/// The name of the built-in that was most likely meant.
std::string_view nearest_built_in(std::string_view typed);

}  // namespace iqgrep
