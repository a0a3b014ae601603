"""The parts that screens are built from. They show what they are given, and post messages."""
