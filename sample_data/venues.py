"""The invented venues and their fees."""

LISTING_EXCHANGE = "Maple Exchange"
EXCHANGES = (LISTING_EXCHANGE, "Birch Exchange", "Cedar Exchange")
EXCHANGE_SHARES = (0.45, 0.35, 0.2)
DARK_POOLS = ("Dusk Pool", "Fog Pool")
# The tape does not say which dark pool or dealer a print came from.
OFF_EXCHANGE = "Off exchange"

# Dollars a share, in the order of EXCHANGES.
TAKE_FEES = (0.0030, 0.0028, 0.0015)
REBATES = (0.0022, 0.0025, 0.0010)
DARK_FEE = 0.0008
AUCTION_FEE = 0.0010
