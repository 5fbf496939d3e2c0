# By flash method: how the "Next: edgeimg flash" line ends, unless a route has destination_flags.
card: [--to, /dev/CARD]
ssh: [--host, BOARD, --to, /dev/DISK]
assembled-card: [--to, /dev/CARD]
installer: [--host, MODULE]
installer-stick: [--to, /media/STICK]
