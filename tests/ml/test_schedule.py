from ml.recipes import Recipe
from ml.schedule import Schedule
from tests.ml.toys import toy_epoch


def test_the_rate_falls_on_a_plateau_and_the_run_stops_early():
    recipe = Recipe(
        schedule="plateau", plateau_epochs=2, plateau_factor=0.5, early_stop=400, epochs=99
    )
    schedule, seen = Schedule(recipe, 100), []
    for loss in (3, 2, 2.5, 2.5, 2.5, 2.5):
        schedule.record(toy_epoch(len(seen) + 1, loss=loss))
        seen.append((schedule.learning_rate(0) * 1000, schedule.finished))
    assert seen == [(1, False), (1, False), (1, False), (0.5, False), (0.5, False), (0.25, True)]
