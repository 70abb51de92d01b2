#pragma once

#include <optional>

#include "config/settings.hpp"
#include "dsp/search.hpp"

namespace iqgrep {

/// A template as its file holds it.
class TemplateFile {
 public:
  explicit TemplateFile(const TemplateSettings& settings);

  /// The template for a recording at this rate. It is named by its path, for the library's errors.
  [[nodiscard]] const Template& at_rate(std::optional<double> rate_hz) const;

  [[nodiscard]] std::int64_t length() const { return std::ssize(waveform_.samples); }
  [[nodiscard]] const Path& samples_file() const { return samples_file_; }

 private:
  Template waveform_;
  std::optional<double> rate_hz_;
  Path samples_file_;
};

}  // namespace iqgrep
