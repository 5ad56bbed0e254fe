"""What a model predicts and how good it is: metrics, statistics and verdicts."""

from logreg_core.model.analysis import Analysis
from logreg_core.model.diagnosis import Remedy, Verdict, remedies, verdict_of, verdicts_of
from logreg_core.model.equation import ALL_DIGITS, WINDOW_DIGITS, Equation
from logreg_core.model.fit import RunState, run_state_of
from logreg_core.model.inference import Contrast, Statistics, compute_statistics, without_collinear
from logreg_core.model.learning_curve import LearningCurve, compute_learning_curve
from logreg_core.model.metrics import (
    METRIC_TITLES,
    ConfusionMatrix,
    Evaluation,
    Metrics,
    ScoredRows,
    classification_metrics,
    evaluate,
    roc_metrics,
)
from logreg_core.model.performance import cheapest_threshold
from logreg_core.model.polynomial_trial import BetterDegree, better_degree
from logreg_core.model.prediction import (
    FeatureInput,
    Model,
    centring_of,
    completed,
    inputs_of,
    prediction_at,
)
from logreg_core.model.validation import PathValidation, cross_validate
