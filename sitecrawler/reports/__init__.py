"""The files in the data folder, and what is shown on the terminal."""
