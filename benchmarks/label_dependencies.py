"""Does the LSTM lose for want of data, of updates, or through a fault?

No encoder is trained: the features are a published DenseNet's 14 logits for the ChestX-ray14 images
that it never saw, and the labels are that set's own.
"""

from benchmarks.scratch import real_data  # isort: skip
import csv
import gzip
from dataclasses import replace

import numpy as np
import torch
from sklearn.linear_model import LogisticRegression

from benchmarks.paired import interval, mean_auc, patient_resamples
from ml.heads import LstmHead
from ml.loss import cross_entropies
from ml.presets import QUICK
from ml.schedule import Schedule

QUICK_UPDATES = QUICK.epochs * QUICK.epoch_batches
BUDGETS = [(2100, QUICK_UPDATES), (16_000, QUICK_UPDATES), (2100, 2000), (16_000, 2000)]


def read(name):
    with gzip.open(real_data() / name, "rt", newline="") as file:
        return {row.pop("Image Index"): row for row in csv.DictReader(file)}


scored = read("scores/chexnet-scores.csv.gz")
entries = read("chestx-ray14/Data_Entry_2017_v2020.csv.gz")
findings = [column.removeprefix("prob_") for column in next(iter(scored.values()))]
features = torch.tensor([list(map(float, row.values())) for row in scored.values()]).logit(1e-6)
features = (features - features.mean(0)) / features.std(0)
said = [entries[image]["Finding Labels"].split("|") for image in scored]
labels = torch.tensor([[name in own for name in findings] for own in said]).float()
patients = np.array([int(entries[image]["Patient ID"]) for image in scored])
test = np.flatnonzero(patients % 4 == 0)
pool = np.random.default_rng(0).permutation(np.flatnonzero(patients % 4))
truth = labels[test].numpy() == 1


def independent(rows):
    """Each test exam's probabilities and NLL, from heads that are fitted to convergence."""
    heads = (LogisticRegression().fit(features[rows], own) for own in labels[rows].T)
    logits = torch.tensor(np.array([head.decision_function(features[test]) for head in heads])).T
    return logits.sigmoid().numpy(), cross_entropies(logits, labels[test]).sum(1).numpy()


def lstm(rows, updates):
    """The same from the paper's head, trained as `quick` trains."""
    torch.manual_seed(0)
    paper = replace(QUICK, lstm_shortcut=False)
    head = LstmHead(len(findings), labels[rows].sum(0).argsort().tolist(), paper)
    head.start_at(labels[rows].mean(0).logit(1e-4))
    schedule = Schedule(replace(QUICK, epochs=1), updates)
    optimiser = torch.optim.AdamW(head.parameters(), weight_decay=QUICK.weight_decay, fused=True)
    for step in range(updates):
        batch = rows[torch.randint(len(rows), (QUICK.batch_size,))]
        optimiser.param_groups[0]["lr"] = schedule.learning_rate(step)
        optimiser.zero_grad()
        cross_entropies(head(features[batch], labels[batch]), labels[batch]).mean().backward()
        optimiser.step()
    with torch.no_grad():
        marginals = torch.cat([head.marginals(part, 16) for part in features[test].split(128)])
        nll = cross_entropies(head(features[test], labels[test]), labels[test]).sum(1)
    return marginals.numpy(), nll.numpy()


resamples = patient_resamples(patients[test], 200)
print(f"LSTM minus independent, on {len(test)} images, with 95% intervals over patients")
for exams, updates in BUDGETS:
    rows = torch.from_numpy(pool[:exams])
    (base, base_nll), (marginals, nll) = independent(rows), lstm(rows, updates)
    auc_gain = interval(mean_auc(marginals, truth, resamples) - mean_auc(base, truth, resamples))
    nll_gain = interval(resamples @ (nll - base_nll) / resamples.sum(1))
    print(f"{exams} exams, {updates} updates: AUC {auc_gain}, NLL {nll_gain}", flush=True)
