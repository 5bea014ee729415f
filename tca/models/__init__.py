"""Models of how an order is meant to trade."""
