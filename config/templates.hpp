#pragma once

#include <vector>

#include "config/options.hpp"
#include "config/settings.hpp"

namespace iqgrep {

/// `FILE`, `FILE@START+LENGTH` or a built-in's name, and then any `:KEY=VALUE,...`. A family of built-ins
/// gives several templates. Where the text could be a file's name and that file exists, it is that file.
std::vector<TemplateSettings> parse_templates(const Given& given);

/// Gives a cut from a recording that is being searched the facts that were given for that recording.
void inherit_facts(TemplateSettings& waveform, const InputSettings& input);

}  // namespace iqgrep
