"""The report's terms. Each part explains those that it is the first to use."""

import re
from dataclasses import dataclass


@dataclass(frozen=True)
class Term:
    name: str
    meaning: str
    pattern: str = ""
    """Where the name itself, singular or plural, would not find it."""

    def is_in(self, text: str) -> bool:
        return bool(re.search(rf"\b(?:{self.pattern or re.escape(self.name) + 's?'})\b", text, re.IGNORECASE))


TERMS = (
    Term("Holdout", "the latest rows, kept back to test on"),
    Term("Calibration window", "the rows before the holdout, on which thresholds and probabilities were set"),
    Term("Candidate", "the model under review"),
    Term("Incumbent", "the model to beat"),
    Term("Feature", "an input of a model"),
    Term("Positive", "a row with the outcome that the model looks for; any other is negative"),
    Term("Obligor", "a borrower, counted once for each row"),
    Term("Good loan", "one that did not default"),
    Term("PD", "probability of default"),
    Term("Vintage", "the loans of one period"),
    Term("Base rate", "the share of rows that have the outcome"),
    Term("Beyond noise", "too large to put down to chance", r"(?:beyond|within) noise"),
    Term("Interval", "the range, in brackets, that holds the true figure 19 times in 20", r"intervals?|\d%?–\d[\d.]*"),
    Term("Recall", "the share of positives that reach the threshold"),
    Term("Precision", "the share of positives among the rows that reach the threshold", r"(?<!average )precision"),
    Term("False-alarm rate", "the share of negatives that raise an alert"),
    Term("Miss rate", "the share of positives that raise no alert"),
    Term("Average precision", "the share of alerts that are positives, averaged over all thresholds; 1 is perfect"),
    Term("AUC", "the chance that a positive scores as riskier than a negative: 1 is perfect, and 0.5 is chance"),
    Term("Gini", "how well scores put the positives first: 1 is perfect, and 0 is chance. It is twice the AUC, less 1"),
    Term("KS", "the widest gap between the two classes' shares above a score: 1 is perfect, and 0 is chance"),
    Term("Brier score", "the mean squared error of probabilities; lower is better", "Brier"),
    Term("Log loss", "an error of probabilities that punishes confident mistakes most; lower is better"),
    Term("Observed over expected", "the positives that occurred, over those that the scores foresaw; 1 is right"),
    Term("Slope", "under 1 if probabilities are too extreme, and over 1 if they are too timid"),
    Term("Miscalibrated", "giving probabilities that the observed rates do not bear out", r"miscalibrat\w+"),
    Term("PSI", "population stability index: how far a distribution moved. Under 0.1 is small, and over 0.25 is large"),
    Term("Jeffreys' test", "a p-value for a grade; under 0.05, its PD is too low for the defaults seen", "Jeffreys"),
    Term("Binomial test", "the chance of so many defaults or more, if the PD were right", "binomial"),
    Term("Herfindahl index", "the sum of the grades' squared shares; 1 means that all are in one grade", "Herfindahl"),
    Term("Information value", "how much one feature tells of default: under 0.02 is nothing, and over 0.3 is much"),
    Term("Adverse-impact ratio", "a group's rate of favourable outcomes over the reference group's; 1 is parity"),
    Term("Net benefit", "the losses avoided, less the cost of acting, against having no model"),
    Term("Backtest", "the comparison repeated in earlier periods, with the models fitted again for each"),
    Term("Segment", "the rows that share a value of a column that the author named"),
    Term("Entity", "a customer, merchant or the like that several rows share", "entity|entities"),
    Term("Embedding", "extra features that a pre-trained third-party model, or foundation model, computes for a row"),
    Term("Compact weights", "small stand-ins for the published foundation models"),
    Term("Arm", "one of the models that this run trained"),
    Term("Bag", "several fits whose predictions are averaged"),
    Term("Log-odds", "the logarithm of p / (1 − p), for a probability p", "log-odds"),
    Term("SHAP value", "one feature's contribution to one row's score", "SHAP"),
    Term("Gate", "a check that stops the run if it fails"),
    Term("Waiver", "a named owner's acceptance of a finding, until a date", "waivers?|waived"),
)
