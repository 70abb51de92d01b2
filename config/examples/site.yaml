# iqgrep scan -c site.yaml
#
# Keys are the long options with _ for -. Options on the command line override this file.
# Paths are relative to this file.

input:
  paths: [captures/roof.bin]
  format: ci16_le              # What a raw file does not say itself.
  rate: 1.6M
  center: 868.95 MHz

searches:                      # All of them share one pass over the samples.
  - name: meters
    templates:
      - templates/sync.cf32
      - templates/short_sync.bin:format=ci8
    offsets: 40k               # From -40 kHz to +40 kHz.
    false_alarms: 1/h          # Per hour of recording, for this search's whole bank.

  - name: beacon
    templates: [templates/code.cf32]
    offsets: -108k+-2k
    period: 1ms                # Too weak for one repeat, so average ten.
    integrate: 10

  - name: sensors
    templates:
      - wmbus-t1               # Built-in, with offsets of its own. iqgrep waveforms lists them.
      - fsk:bits=0xaaaa2dd4,baud=38.4k,deviation=20k

output:
  files: [hits.jsonl]          # As well as standard output.

engine:                        # How it runs, never what it finds.
  backend: auto
  memory_limit: 1GiB
