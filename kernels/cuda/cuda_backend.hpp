#pragma once

#include <memory>

#include "kernels/backend.hpp"

namespace iqgrep {

std::unique_ptr<Backend> make_cuda_backend(const Engine& engine);
std::shared_ptr<const std::byte> copy_to_gpu(std::span<const std::byte> bytes);

}  // namespace iqgrep
