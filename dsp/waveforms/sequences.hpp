#pragma once

#include <string_view>

#include "dsp/waveforms/waveform.hpp"

// What several built-in waveforms share.

namespace iqgrep {

constexpr WaveformParameter kBitsParameter{"bits", WaveformParameter::kBits,
                                           "In the order sent: binary, or hexadecimal after 0x"};
constexpr WaveformParameter kBaudParameter{"baud", WaveformParameter::kBaud, "Bits per second"};
constexpr WaveformParameter kChipRateParameter{.name = "baud",
                                               .kind = WaveformParameter::kBaud,
                                               .help = "Chips per second. Default: one per sample",
                                               .optional = true};
constexpr WaveformParameter kDeviationParameter{"deviation", WaveformParameter::kHertz,
                                                "Half the distance between the two tones"};
constexpr WaveformParameter kSectorParameter{.name = "nid2",
                                             .kind = WaveformParameter::kMember,
                                             .help = "The cell's identity mod 3",
                                             .least = 0,
                                             .most = 2,
                                             .optional = true};

/// From a text of 0 and 1.
Bits bits_of(std::string_view digits);
/// One of two levels for each bit.
Signal keyed(const Bits& bits, double zero, double one);
/// From a text of +, - and 0.
Signal signs_of(std::string_view signs);

Signal zadoff_chu_sequence(int root, int length);
/// The same, for subcarriers: that at 0 Hz is empty.
Signal zadoff_chu_subcarriers(int root, int length);

/// A sweep upwards through a band centred on 0 Hz, at a time from 0 to 1. `product` is duration x bandwidth.
std::complex<double> up_chirp(double time, double product);

}  // namespace iqgrep
