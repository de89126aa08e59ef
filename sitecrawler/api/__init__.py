"""What the Python API and the command line do. It returns data, and prints nothing."""
