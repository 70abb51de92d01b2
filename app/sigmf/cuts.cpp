#include "app/sigmf/cuts.hpp"

#include "kernels/error.hpp"

namespace iqgrep {

std::unique_ptr<Output> make_cuts(const Path&, const Settings&) { throw Error("this is not built yet"); }

}  // namespace iqgrep
