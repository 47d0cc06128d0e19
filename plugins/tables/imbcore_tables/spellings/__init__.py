"""Typing of text: one reading of numbers, dates and words, for files and for data frames alike."""
