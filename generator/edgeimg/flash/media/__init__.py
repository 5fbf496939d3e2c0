"""What an image is written to: a disk, a file, or the disk of a running board."""
