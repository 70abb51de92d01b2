"""Times `iqgrep bench` beside PyTorch on the same GPU: beside_pytorch.py build/iqgrep"""

import json
import statistics
import subprocess
import sys
import time

import torch

SIZE, BLOCKS, DRIFTS = 32768, 300, 16
CHANNELS, BEAMS, SAMPLES = 8, 16, 1 << 22


def median_us(run, runs=21):
    times = []
    for _ in range(runs + 2):
        torch.cuda.synchronize()
        start = time.perf_counter()
        run()
        torch.cuda.synchronize()
        times.append(time.perf_counter() - start)
    return statistics.median(times[2:]) * 1e6


def noise(*shape):
    return torch.randn(*shape, dtype=torch.complex64, device="cuda")


def bench(*options):
    command = [sys.argv[1], "bench", "--json", "--backend", "cuda", "--runs", "21", *map(str, options)]
    figures = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)
    if figures["found"] < figures["planted"] or figures["extra"] > 0:
        sys.exit(f"{command} gave wrong hits: {figures}")
    return figures


def copy_gb_per_s():
    source = noise(1 << 27)
    target = torch.empty_like(source)
    return 2 * source.nbytes / median_us(lambda: target.copy_(source)) / 1e3


def compare_carriers(bandwidth):
    # One chirp serves every block here, which is less work than following a track.
    blocks, chirps = noise(BLOCKS, 1, SIZE), noise(DRIFTS, SIZE)
    peer = median_us(lambda: torch.fft.fft(blocks * chirps).abs().square().sum(0))
    print(f"carriers, PyTorch: {peer:.0f} us")
    for method in ("auto", "fft"):
        figures = bench("--carrier", SIZE, "--samples", SIZE * BLOCKS, "--rows", DRIFTS, "--method", method)
        rate = figures.get("sum_gb_per_s")
        summing = f"sum at {rate / bandwidth:.0%} of the bandwidth" if rate else "sum fused away"
        print(f"carriers, {method}: {figures['median_us']:.0f} us, {peer / figures['median_us']:.2f} times, {summing}")


def compare_beams(bandwidth):
    channels, weights = noise(CHANNELS, SAMPLES), noise(BEAMS, CHANNELS)
    gigabytes = 8 * SAMPLES * (CHANNELS + BEAMS) / 1e9
    rates = {"PyTorch": gigabytes / median_us(lambda: weights @ channels) * 1e6}
    for method in ("auto", "fft"):
        options = ("--channels", CHANNELS, "--beams", BEAMS, "--samples", SAMPLES, "--rows", 1, "--method", method)
        rates[method] = bench(*options)["beams_gb_per_s"]
    for name, rate in rates.items():
        print(f"beams, {name}: {gigabytes / rate * 1e6:.0f} us, {rate / bandwidth:.0%} of the bandwidth")


def main():
    bandwidth = copy_gb_per_s()
    print(f"{torch.cuda.get_device_name()}: a copy moves {bandwidth:.0f} GB/s")
    compare_carriers(bandwidth)
    compare_beams(bandwidth)


main()
