"""The `Fit` that Python users get, which shows itself in a notebook and gives a data frame."""

from dataclasses import fields
from html import escape
from typing import Any, Literal, Self

from logreg_core.data.readers import import_polars
from logreg_core.errors import InputError
from logreg_core.formatting import quoted
from logreg_core.model.fit import Fit
from logreg_core.plotting.pairs import informative_pairs
from logreg_core.plotting.plane import plane_of
from logreg_core.project.setup import ExplainOptions, Setup, default_axes
from logreg_core.reports.explanation import Explanation
from logreg_core.reports.html import html_of_model, html_of_run

# Every rule is scoped, so the notebook keeps its own style. The plots need a light background.
_STYLE = """<style>
.logreg-fit { background: #fff; color: #1c2430; max-width: 62em; padding: 0.5em 1em; }
.logreg-fit { font: 14px/1.5 system-ui, sans-serif; overflow-x: auto; }
.logreg-fit h3, .logreg-fit .lead { font-size: 110%; font-weight: 600; margin: 0.8em 0 0.3em; }
div.logreg-fit table { border-collapse: collapse; margin: 0.6em 0; table-layout: auto; }
div.logreg-fit table tr th, div.logreg-fit table tr td { background: #fff; color: #1c2430;
  padding: 0.2em 0.8em; text-align: right; border-bottom: 1px solid #eceff3; }
div.logreg-fit table tr > :first-child { text-align: left; }
.logreg-fit figure { display: inline-block; vertical-align: top; width: 30em; max-width: 100%; }
.logreg-fit figure { margin: 0; font-size: 12px; }
.logreg-fit > svg { display: block; margin: 1em 0; }
.logreg-fit p.note { margin: 0.3em 0; }
.logreg-fit .note, .logreg-fit figcaption { color: #616c7c; }
</style>"""


class NotebookFit(Fit):
    """A trained or solved model, with its metrics, statistics, predictions and notebook display."""

    @classmethod
    def of(cls, fit: Fit) -> Self:
        return cls(*(getattr(fit, each.name) for each in fields(fit)))

    def __reduce__(self) -> tuple[type[Self], tuple[Any, ...]]:
        # Cached results are left out, and computed again when they are needed.
        return type(self), tuple(getattr(self, each.name) for each in fields(self))

    def coefficient_table(self, library: Literal["polars", "pandas"] = "polars") -> Any:
        """Return a data frame with a row for each class and term, as in the exported CSV."""
        if library not in ("polars", "pandas"):
            raise InputError(f'The library is "polars" or "pandas", not {quoted(str(library))}.')
        import_polars()
        from logreg_core.reports.csv import coefficients_sheet

        sheet = coefficients_sheet(self)
        if library == "polars":
            return sheet
        import pandas as pd

        return pd.DataFrame(sheet.to_dict(as_series=False))  # to_pandas would need PyArrow

    def _repr_html_(self) -> str:
        """The summary and plots that Jupyter shows: Explain's for its model, or else the run's."""
        problem, options = self.problem, ExplainOptions(firth=self.is_firth)
        setup = Setup(problem.table, problem.task, self.settings, on_pair=False, explain=options)
        if self.is_at_optimum and problem.n_models == 1 and not self.settings.test_share:
            body = html_of_model(Explanation(setup.analysis(), options, self.settings.threshold))
        else:
            pairs = informative_pairs(setup.table, setup.task, setup.settings)
            body = html_of_run(self, plane_of(problem, default_axes(setup, pairs)))
        notes = "".join(f'<p class="note">{escape(each)}</p>' for each in self.notes)
        # Otherwise Jupyter would typeset the text between two dollar signs as a formula.
        classes = "logreg-fit tex2jax_ignore mathjax_ignore"
        return f'{_STYLE}<div class="{classes}">{body}{notes}</div>'
