"""What people read about a run: the reports in the data folder, and the terminal's lines."""
