#include "app/info.hpp"

#include "kernels/error.hpp"

namespace iqgrep {

int run_info(const InfoSettings&) { throw Error("this is not built yet"); }

}  // namespace iqgrep
