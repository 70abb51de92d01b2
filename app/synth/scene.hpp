#pragma once

#include <vector>

#include "app/input/container.hpp"
#include "app/synth/emitter.hpp"
#include "app/synth/synth.hpp"

namespace iqgrep {

/// A recording to be made, with every default filled in and every signal known to fit.
struct Scene {
  Frame frame;
  double rate_hz = 0;
  Capture capture;
  std::int64_t length = 0;
  std::vector<Emitter> emitters;
  std::vector<Path> template_files;
};

Scene plan_scene(const SynthSettings& settings);

}  // namespace iqgrep
