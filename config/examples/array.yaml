# iqgrep scan -c array.yaml
#
# A coherent receiver with five antennas in a circle, searched for a burst and for drifting carriers.

input:
  paths: [captures/ch0.cu8, captures/ch1.cu8, captures/ch2.cu8, captures/ch3.cu8, captures/ch4.cu8]
  channel_files: true          # One recording, a file to a channel. For one interleaved file: channels: 5
  rate: 2.4M
  center: 433.92M              # An array needs it, for the wavelength.

beams:
  array: circle:25cm           # Channel 0 is north of the middle, and the rest follow clockwise.
  # array: line:0.3            # Or a line that runs east,
  # array: [[0, 0], [0.3, 0], [0, 0.3], [0.3, 0.3], [0.15, 0.5]]   # or [east, north] in metres.
  azimuths: -90:90             # Degrees clockwise from north. Default: all that the array can tell apart.
  corrections:                 # [gain in dB, phase in degrees] that each channel is multiplied by.
    - [0, 0]
    - [-0.4, 31]
    - [0.2, -118]
    - [0, 74.5]
    - [0.6, 12]

searches:                      # Both run in every beam, in one pass over the samples.
  - name: tags
    templates: [templates/sync.cf32]
    offsets: 10k

  - name: beacon
    carrier: 32Ki              # The FFT's size: 32768 points. 32k would be 32000.
    drifts: -2k:2k             # Hz/s.
    integrate: 8               # FFTs in a dwell.
    offsets: 100k+-50k         # Report only carriers that start here. Default: the whole band.
