#include "app/templates/catalogue.hpp"

#include "kernels/error.hpp"

namespace iqgrep {

std::string describe_waveforms() { throw Error("this is not built yet"); }

}  // namespace iqgrep
