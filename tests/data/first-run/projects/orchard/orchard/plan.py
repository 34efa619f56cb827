from .water import deficit, litres_needed


def watering_plan(blocks, days, threshold_mm=10):
    """Litres for each block whose deficit has reached the threshold."""
    return {
        block.name: litres_needed(block, days)
        for block in blocks
        if deficit(block, days) >= threshold_mm
    }


def pump_hours(plan, litres_per_hour):
    if litres_per_hour <= 0:
        raise ValueError("pump rate must be positive")
    return sum(plan.values()) / litres_per_hour
