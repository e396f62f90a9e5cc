"""From an exam's features to its labels: independently, or one after another (Yao et al.)."""

from collections.abc import Callable, Sequence

import torch
from scipy.stats import qmc
from torch import Tensor, nn

from ml.recipes import Recipe


class IndependentHead(nn.Module):
    def __init__(self, features: int, findings: int) -> None:
        super().__init__()
        self.linear = nn.Linear(features, findings)

    def start_at(self, log_odds: Tensor) -> None:
        self.linear.bias.data.copy_(log_odds)

    def forward(self, features: Tensor, labels: Tensor) -> Tensor:
        return self.linear(features)

    def greedy(self, features: Tensor) -> Tensor:
        return self.linear(features)

    def marginals(self, features: Tensor, samples: int) -> Tensor:
        return self.linear(features).sigmoid()


class LstmHead(nn.Module):
    """Equations 5 to 12. Inputs and outputs are in the ontology's order, steps in `order`.

    The code y that a step is fed has one place per finding: the previous finding's holds +1 if
    it was present and -1 if absent, and the rest are 0. After a masked label all are 0.

    `lstm_shortcut` is not in the paper. With it each logit is an independent head's, plus the
    LSTM's correction, which starts at 0.
    """

    def __init__(self, features: int, order: Sequence[int], recipe: Recipe) -> None:
        super().__init__()
        size = recipe.lstm_size
        self.order = list(order)
        self.first_state, self.first_memory = (
            nn.Sequential(
                nn.Linear(features, recipe.state_hidden),
                nn.ReLU(),
                nn.Linear(recipe.state_hidden, size),
                nn.Tanh(),
            )
            for _ in range(2)
        )
        self.from_features = nn.Linear(features, 4 * size)  # W and b
        self.from_state = nn.Linear(size, 4 * size, bias=False)  # U
        self.from_label = nn.Parameter(torch.randn(len(order), 4 * size))  # V
        self.output = nn.Linear(size, 1)  # q and b_l
        self.linear = nn.Linear(features, len(order)) if recipe.lstm_shortcut else None
        if self.linear:
            nn.init.zeros_(self.output.weight)
            nn.init.zeros_(self.output.bias)

    def start_at(self, log_odds: Tensor) -> None:
        """The paper's head has one bias for all findings."""
        if self.linear:
            self.linear.bias.data.copy_(log_odds)
        else:
            self.output.bias.data.fill_(log_odds.quantile(0.5).item())

    def forward(self, features: Tensor, labels: Tensor) -> Tensor:
        """Each finding's logit, given the true labels before it."""
        codes = torch.where(labels < 0, 0, 2 * labels - 1)
        return self._decode(features, lambda finding, _: codes[:, finding])

    def greedy(self, features: Tensor) -> Tensor:
        """Each finding's logit, given the model's own likelier choices before it."""
        return self._decode(features, lambda _, logit: torch.where(logit > 0, 1.0, -1.0))

    def marginals(self, features: Tensor, samples: int) -> Tensor:
        """Each step's probability, averaged over sampled prefixes.

        Every exam uses the same stratified draws, so its scores do not depend on its batch.
        """
        strata = qmc.LatinHypercube(len(self.order), seed=0).random(samples)
        draws = torch.from_numpy(strata).to(features).repeat(len(features), 1)

        def choose(finding: int, logit: Tensor) -> Tensor:
            return torch.where(draws[:, finding] < logit.sigmoid(), 1.0, -1.0)

        logits = self._decode(features, choose, copies=samples)
        return logits.sigmoid().view(len(features), samples, -1).mean(dim=1)

    def _decode(
        self, features: Tensor, code_of: Callable[[int, Tensor], Tensor], copies: int = 1
    ) -> Tensor:
        state, memory, constant = (
            net(features).repeat_interleave(copies, dim=0)
            for net in (self.first_state, self.first_memory, self.from_features)
        )
        direct = self.linear(features).repeat_interleave(copies, dim=0) if self.linear else None
        gates = constant
        logits = {}
        for finding in self.order:
            enter, leave, keep, candidate = (gates + self.from_state(state)).chunk(4, dim=1)
            memory = keep.sigmoid() * memory + enter.sigmoid() * candidate.tanh()
            state = leave.sigmoid() * memory.tanh()
            logits[finding] = self.output(state)[:, 0]
            if direct is not None:
                logits[finding] = logits[finding] + direct[:, finding]
            gates = constant + code_of(finding, logits[finding])[:, None] * self.from_label[finding]
        return torch.stack([logits[finding] for finding in sorted(logits)], dim=1)
