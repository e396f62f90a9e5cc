"""The papers' two claims at the `quick` budget: dual against frontal, LSTM against independent."""

from benchmarks.open_i_training import OpenI  # isort: skip
import numpy as np

MODELS = {
    "dual": (),
    "frontal": ("views=frontal",),
    "dual LSTM": ("head=lstm",),
    "the paper's LSTM": ("head=lstm", "lstm_shortcut=false"),
}
SEEDS = (0, 1, 2)
METRICS = ("nll", "dice", "pess", "pcss")

data, figures = OpenI(), {name: [] for name in MODELS}
for seed in SEEDS:
    for name, settings in MODELS.items():
        trained = data.train("quick", f"seed={seed}", *settings)
        area = data.mean_aucs(trained.scores["test"], data.exams["test"])[0]
        summary = trained.run.results.summary
        figures[name].append([area, *(summary.value_of(each) for each in METRICS)])
        print(name, f"seed {seed}", np.round(figures[name][-1], 3), flush=True)

figures = {name: np.array(own) for name, own in figures.items()}
figures["dual minus frontal"] = figures["dual"] - figures["frontal"]
figures["LSTM minus independent"] = figures["dual LSTM"] - figures["dual"]
print(
    "Mean ± standard deviation over seeds: AUC against the reference;",
    *METRICS,
    "against the labels",
)
for name, own in figures.items():
    print(
        f"{name:<24}",
        *(f"{m:7.3f} ± {s:.3f}" for m, s in zip(own.mean(0), own.std(0, ddof=1), strict=True)),
    )
