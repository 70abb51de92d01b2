#pragma once

#include <memory>

#include "kernels/backend.hpp"

namespace iqgrep {

std::unique_ptr<Backend> make_cuda_backend(const Engine& engine);

}  // namespace iqgrep
