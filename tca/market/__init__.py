"""The market that orders are measured against: hours, eligible prints, best quotes and volume curves."""
