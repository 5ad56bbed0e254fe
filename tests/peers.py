"""scikit-learn's model, by the λ of our cost. Its name for that changed in 1.10."""

import numpy as np
from sklearn.linear_model import LogisticRegression


def scikit_learn(penalty=0.0, **options):
    defaults = LogisticRegression().get_params()
    if "l1_ratio" in options and defaults.get("penalty") == "l2":  # before 1.8
        options["penalty"] = "elasticnet"
    if "alpha" in defaults:
        return LogisticRegression(alpha=penalty, **options)
    return LogisticRegression(C=1 / penalty if penalty else np.inf, **options)
