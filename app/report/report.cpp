#include "app/report/report.hpp"

#include "kernels/error.hpp"

namespace iqgrep {

std::unique_ptr<Output> make_report(const Path&, const Settings&) { throw Error("this is not built yet"); }

}  // namespace iqgrep
