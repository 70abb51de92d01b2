#include "app/synth/synth.hpp"

#include "kernels/error.hpp"

namespace iqgrep {

Options<SynthSettings> synth_options() { return {}; }

int run_synth(const SynthSettings&) { throw Error("this is not built yet"); }

}  // namespace iqgrep
