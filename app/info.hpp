#pragma once

#include "config/settings.hpp"

namespace iqgrep {

struct InfoSettings {
  InputSettings input;
  bool json = false;
};

/// `iqgrep info`: prints what each recording is, and returns the exit status.
int run_info(const InfoSettings& settings);

}  // namespace iqgrep
