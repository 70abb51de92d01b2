#include <algorithm>
#include <numbers>

#include "dsp/waveforms/resample.hpp"
#include "dsp/waveforms/sequences.hpp"
#include "tests/config/scratch.hpp"

namespace iqgrep {
namespace {

constexpr double kTurn = 2 * std::numbers::pi;

Signal made(std::string_view name, const WaveformArguments& arguments, std::optional<double> rate_hz) {
  return make_waveform(name, arguments, rate_hz).samples;
}

std::string signs(const Signal& samples) {
  std::string text;
  for (const auto sample : samples) text += sample.real() > 0.5 ? '+' : sample.real() < -0.5 ? '-' : '0';
  return text;
}

/// In cycles per sample, from sample `k` to the next.
double frequency_at(const Signal& samples, int k) {
  return arg(samples.at(k + 1) * conj(samples.at(k))) / kTurn;
}

double likeness(const Signal& a, const Signal& b) {
  std::complex<double> sum;
  double a_energy = 0;
  double b_energy = 0;
  for (std::size_t k = 0; k < a.size(); ++k) {
    sum += a[k] * conj(b.at(k));
    a_energy += norm(a[k]);
    b_energy += norm(b[k]);
  }
  return norm(sum) / a_energy / b_energy;
}

TEST(Waveforms, EqualTheTemplatesOfTheRealRecordings) {
  const auto folder = std::filesystem::path(IQGREP_SOURCE) / "../shared/recordings";
  if (!exists(folder)) GTEST_SKIP() << "there is no " << folder;
  const std::pair<const char*, Signal> cases[] = {
      {"gps_iq/template_prn03.cf32", made("gps-l1ca", {{{"prn", 3}}}, 4e6)},
      {"gps_real_if/template_prn32.cf32", made("gps-l1ca", {{{"prn", 32}}}, 24e6)},
      {"lte_pss/template_pss0.cf32", made("lte-pss", {{{"nid2", 0}}}, 19.2e6)},
      {"lte_pss/template_pss2.cf32", made("lte-pss", {{{"nid2", 2}}}, 19.2e6)},
      {"droneid_zc/template_zc147.cf32",
       made("zadoff-chu", {{{"root", 147}, {"length", 601}, {"scs", 15e3}}}, 50e6)},
      {"wifi_ltf/template_ltf.cf32", made("wifi-ltf", {}, 20e6)},
      {"adsb/template_preamble.cf32", made("mode-s", {}, 2e6)},
      {"wmbus_fsk/template_t1_sync.cf32", made("wmbus-t1", {}, 1.6e6)}};
  for (const auto& [name, samples] : cases) {
    ASSERT_EQ(file_size(folder / name), 8 * samples.size()) << name;
    std::vector<std::complex<float>> stored(samples.size());
    std::ifstream(folder / name, std::ios::binary)
        .read(reinterpret_cast<char*>(stored.data()), 8 * std::ssize(stored));
    EXPECT_GT(likeness(samples, {stored.begin(), stored.end()}), 0.99999) << name;
  }
}

TEST(Waveforms, GpsCodesBeginAsTheStandardsTableSays) {
  constexpr int kFirstTenChips[] = {01440, 01620, 01710, 01744, 01133, 01455, 01131, 01454,
                                    01626, 01504, 01642, 01750, 01764, 01772, 01775, 01776,
                                    01156, 01467, 01633, 01715, 01746, 01763, 01063, 01706,
                                    01743, 01761, 01770, 01774, 01127, 01453, 01625, 01712};
  for (int prn = 1; prn <= 32; ++prn) {
    const Signal code = made("gps-l1ca", {{{"prn", prn}}}, 1.023e6);
    int chips = 0;
    for (int k = 0; k < 10; ++k) chips = 2 * chips + (code.at(k).real() < 0 ? 1 : 0);
    EXPECT_EQ(chips, kFirstTenChips[prn - 1]) << prn;
  }
}

TEST(Waveforms, NrPssLiesOnItsSubcarriersOfTheBlock) {
  const auto block = [](int nid2) {
    const Signal spectrum = spectrum_of(made("nr-pss", {{{"nid2", nid2}, {"scs", 15e3}}}, 3.84e6), 256);
    Signal values(240);
    for (int k = 0; k < 240; ++k) values[k] = spectrum[(k - 120 + 256) % 256] / 20.0;
    return signs(values);
  };
  const std::string sequence = block(0).substr(56, 127);
  EXPECT_EQ(sequence.substr(0, 14), "+--+----++---+");
  EXPECT_EQ(std::ranges::count(sequence, '-'), 64);
  EXPECT_EQ(block(2),
            std::string(56, '0') + sequence.substr(86) + sequence.substr(0, 86) + std::string(57, '0'));
}

TEST(Waveforms, BarkerAndZadoffChuHaveTheirLowSideLobes) {
  for (const int length : {2, 3, 4, 5, 7, 11, 13}) {
    const Signal spectrum = spectrum_of(made("barker", {{{"length", length}}}, {}), 32);
    const Signal lobes = circular_correlation(spectrum, spectrum);
    EXPECT_NEAR(abs(lobes[0]), length, 1e-9);
    for (int lag = 1; lag < length; ++lag) EXPECT_LT(abs(lobes[lag]), 1.001) << length;
  }
  for (const int length : {63, 64}) {
    const Signal sequence = made("zadoff-chu", {{{"root", 25}, {"length", length}}}, {});
    Signal shifted = sequence;
    for (int lag = 1; lag < length; ++lag) {
      std::ranges::rotate(shifted, shifted.begin() + 1);
      EXPECT_LT(likeness(sequence, shifted), 1e-20) << length;
    }
  }
}

TEST(Waveforms, ChipsFollowTheBits) {
  EXPECT_EQ(signs(made("bpsk", {{{"baud", 2}}, bits_of("0110")}, 5)), "+++-----++");
  EXPECT_EQ(signs(made("ook", {{{"baud", 1}}, bits_of("101")}, 2)), "++00++");
  EXPECT_EQ(signs(made("mode-s", {{}, bits_of("10")}, 2e6)), "+0+0000+0+000000+00+");
}

TEST(Waveforms, ModeSPulsesAreSharedBetweenSamples) {
  const Signal preamble = made("mode-s", {}, 2.4e6);
  const double shares[] = {0.5, 0.7, 0.1, 1, 0.1, 0, 0, 0, 0.1, 1, 0.1, 0.7, 0.5, 0, 0, 0, 0, 0, 0};
  ASSERT_EQ(preamble.size(), std::size(shares));
  for (std::size_t k = 0; k < preamble.size(); ++k) EXPECT_NEAR(preamble[k].real(), shares[k], 1e-9) << k;
  EXPECT_GT(likeness(made("mode-s", {}, 2'000'001), made("mode-s", {}, 2e6)), 0.9999);
}

TEST(Waveforms, GfskIsFskThroughAGaussianFilter) {
  constexpr int kPerBit = 64;
  const Bits bits = bits_of("1110100110111");
  const Signal sharp = made("fsk", {{{"baud", 1}, {"deviation", 0.25}}, bits}, kPerBit);
  const Signal smooth = made("gfsk", {{{"baud", 1}, {"deviation", 0.25}, {"bt", 0.3}}, bits}, kPerBit);
  const double deviation = kPerBit * std::sqrt(std::log(2)) / (kTurn * 0.3);
  for (int k = 3 * kPerBit; k < 10 * kPerBit; k += 7) {
    EXPECT_NEAR(frequency_at(sharp, k) * kPerBit, bits[k / kPerBit] ? 0.25 : -0.25, 1e-9);
    double filtered = 0;
    for (int lag = -2 * kPerBit; lag <= 2 * kPerBit; ++lag)
      filtered += frequency_at(sharp, k + lag) * std::exp(-0.5 * std::pow(lag / deviation, 2));
    EXPECT_NEAR(frequency_at(smooth, k), filtered / deviation / std::sqrt(kTurn), 1e-6);
  }
}

TEST(Waveforms, ChirpsSweepTheirBand) {
  for (const int down : {0, 1}) {
    const Signal chirp = made("chirp", {{{"bandwidth", 400e3}, {"duration", 1e-3}, {"down", down}}}, 1e6);
    ASSERT_EQ(chirp.size(), 1000);
    for (const int k : {0, 300, 998})
      EXPECT_NEAR(frequency_at(chirp, k), (1 - 2 * down) * 0.4 * ((k + 0.5) / 1000 - 0.5), 1e-9);
  }
}

TEST(Waveforms, LoraDechirpsToItsSymbols) {
  const Signal lora = made("lora", {{{"sf", 7}, {"symbols", 2}}}, 125e3);
  ASSERT_EQ(lora.size(), 6.25 * 128);
  const int tones[] = {0, 0, 24, 32, 0, 0};
  for (int symbol = 0; symbol < 6; ++symbol) {
    Signal expected(128);
    for (int n = 0; n < 128; ++n)
      expected[n] = std::polar(
          1.0, (symbol < 4 ? kTurn : -kTurn) * (n * n / 256.0 + (tones[symbol] / 128.0 - 0.5) * n));
    for (int n = 0; n < 128; ++n) ASSERT_LT(abs(lora[128 * symbol + n] - expected[n]), 1e-9) << symbol;
  }
}

TEST(Resampling, KeepsTimeAndLevelAndDropsWhatLiesOutsideTheBand) {
  const auto pulse = [](double time, double cycles) {
    return std::polar(std::exp(-std::pow((time - 500) / 100, 2)), kTurn * cycles * time);
  };
  for (const double ratio : {0.1, 0.4167, 1.0003, std::numbers::pi}) {
    const double inside = 0.4 * std::min(ratio, 1.0);
    Signal samples(1000);
    for (int n = 0; n < 1000; ++n)
      samples[n] = pulse(n, inside) + (ratio < 0.5 ? pulse(n, -0.65 * ratio) : 0);
    const Signal result = resampled(samples, ratio);
    ASSERT_EQ(result.size(), std::lround(1000 * ratio));
    for (int k = 0; k < std::ssize(result); ++k)
      ASSERT_LT(abs(result[k] - pulse(k / ratio, inside)), 1e-3) << ratio;
  }
}

}  // namespace
}  // namespace iqgrep
