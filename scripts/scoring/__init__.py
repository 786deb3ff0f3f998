"""Scoring autodev on labelled repositories, by evaluation alone."""
