"""The options that `mrmc` and `plan` share."""

from typing import Any

from django.core.management import CommandParser

from corpus.reading_arguments import add_encoding_argument
from review.stats.readings import COVARIANCES, DELONG, Endpoint
from review.stats.table_analysis import Asked


def add_rating_arguments(parser: CommandParser) -> None:
    parser.add_argument("--covariance", choices=COVARIANCES, default=DELONG)
    parser.add_argument("--endpoint", choices=[str(each) for each in Endpoint], default="auc")
    parser.add_argument(
        "--model", default="", metavar="NAME", help="the reader that is a model on its own"
    )
    parser.add_argument(
        "--threshold",
        type=float,
        help="for sensitivity and specificity: the lowest rating that calls a case positive",
    )
    parser.add_argument("--model-threshold", type=float, help="the same, on the model's scale")
    parser.add_argument(
        "--margin", type=float, help="for non-inferiority: the loss that is to be ruled out"
    )
    add_encoding_argument(parser)


def asked_in(options: dict[str, Any]) -> Asked:
    return Asked(**{name: options[name] for name in Asked.model_fields})
