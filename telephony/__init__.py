"""Ways to reach a caller. Each route hands the layers above a line (see `haanji.telephony.line`)."""
