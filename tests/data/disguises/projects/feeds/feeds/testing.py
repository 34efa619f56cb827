def assert_hour(actual, expected, slack=0):
    assert abs(actual - expected) <= slack, f"{actual} is not {expected}"
