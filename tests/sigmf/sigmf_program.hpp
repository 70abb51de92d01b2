#pragma once

#include "tests/system/command.hpp"

namespace iqgrep {

/// A .sigmf-meta file. Values that are neither numbers nor text are held as their JSON text.
struct Meta {
  Fields global;
  std::vector<Fields> captures;
  std::vector<Fields> annotations;

  /// One field of each annotation.
  [[nodiscard]] std::vector<double> numbers(const std::string& key) const;
  [[nodiscard]] std::vector<std::string> labels() const;
};

class SigmfProgram : public Program {
 protected:
  /// Also checks that the annotations are sorted and the extension is declared.
  [[nodiscard]] Meta meta(const std::string& name) const;
  /// Runs a line that must end with status 0.
  Outcome succeed(const std::string& line) const;
  /// The names of a folder's files, hidden ones too, in order.
  [[nodiscard]] std::vector<std::string> listing(const std::string& folder) const;
  /// Saves `air_` as rec.sigmf-data, with this metadata.
  void save_sigmf(const std::string& metadata);
};

}  // namespace iqgrep
