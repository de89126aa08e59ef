"""What is made of the stored texts of a whole site. No I/O."""
