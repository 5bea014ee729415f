"""The same work, as a skilled analyst would write it with other tools."""
