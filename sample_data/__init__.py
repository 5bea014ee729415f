"""A seeded, wholly invented trading desk and the market that it trades in."""

from sample_data.desk import Desk, generate_desk

__all__ = ["Desk", "generate_desk"]
