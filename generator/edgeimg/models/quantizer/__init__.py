"""The process that `quantizing.py` starts. Only it imports NumPy and a format's quantizer."""
