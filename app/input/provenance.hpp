#pragma once

#include <optional>
#include <string>
#include <vector>

#include "app/input/recording.hpp"

namespace iqgrep {

/// One thing that is known of a recording, in words.
struct KnownFact {
  std::string_view name;
  std::string value;
  std::string_view origin;
};

/// Those that have an origin.
std::vector<KnownFact> known_facts(const Recording& recording);

/// A time whose zone is unknown, such as "2025-11-15 17:34:32".
std::string clock_text(Utc time);

/// Gathers what was taken from where, in a line whose length does not grow with the recordings.
class Provenance {
 public:
  void add(const Recording& recording);
  void log() const;

 private:
  struct Taken {
    KnownFact fact;  ///< Its value is empty once two differ.
    int recordings = 0;
  };

  std::vector<Taken> taken_;
  int recordings_ = 0;
  int without_zone_ = 0;
};

}  // namespace iqgrep
