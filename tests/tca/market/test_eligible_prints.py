COUNTED = [None, "@", "F", "I", "@F I", "T", "O", "5", "6", "OX", "@6 X", "5X"]
EXCLUDED = [*"MQ9XBCGHNPRUVWZ47", "@ W", "F  Z", "4 I", "6M", "OXQ"]


def volumes(desk, prints, **settings):
    """Each print's market volume, from an interval of its own."""
    for number, terms in enumerate(prints):
        desk.trade(f"10:00:{number:02}.5", 100, 50.0, **terms)
    desk.order("10:00", f"10:00:{len(prints):02}")
    return desk.measure(interval_seconds=1, **settings).series("market_volume")


def test_one_excluded_character_excludes_a_print(desk):
    prints = [{"condition": condition} for condition in COUNTED + EXCLUDED]
    assert volumes(desk, prints) == [100] * len(COUNTED) + [0] * len(EXCLUDED)


def test_only_corrections_0_and_1_count(desk):
    prints = [{"correction": code} for code in (None, 0, 1, 7, 8, 10, 12, 99)]
    assert volumes(desk, prints) == [100, 100, 100, 0, 0, 0, 0, 0]


def test_the_exclusions_are_settings(desk):
    prints = [{"condition": "I"}, {"condition": "W"}, {"correction": 1}, {"correction": 12}]
    assert volumes(desk, prints, excluded_conditions="I", eligible_corrections=(0, 12)) == [0, 100, 0, 100]


def test_identical_prints_in_one_file_are_all_real(desk):
    desk.trade("10:00:00.5", 100, 50.0)
    assert volumes(desk, [{}]) == [200]
