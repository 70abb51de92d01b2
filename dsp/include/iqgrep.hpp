#pragma once

// All of the library that a program needs. docs/library.md describes it.

#include "dsp/push_scan.hpp"
#include "dsp/scanner.hpp"
#include "kernels/error.hpp"
