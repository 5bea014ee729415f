"""A print's marks: one bit for each of its condition characters, then one for its correction code."""

CONDITIONS = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"
OPENING = 1 << CONDITIONS.index("O")
REOPENING = 1 << CONDITIONS.index("5")
CLOSING = 1 << CONDITIONS.index("6")
AUCTION = OPENING | REOPENING | CLOSING
CROSS = 1 << CONDITIONS.index("X")
