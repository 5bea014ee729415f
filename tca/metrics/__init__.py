"""Orders, fills and intervals measured against the market: frames in, frames out."""
