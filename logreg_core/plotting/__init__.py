"""The geometry of each plot, shared by the window and the report."""

from logreg_core.plotting.axes import (
    CLASS_COLOURS,
    REST_COLOUR,
    CostScale,
    Span,
    StepScale,
    curve_outline,
    even_ticks,
    round_up,
)
from logreg_core.plotting.boundary import (
    Shading,
    boundary_segments,
    handles_of,
    shading,
    through_handles,
    why_no_handles,
)
from logreg_core.plotting.landscape import (
    Landscape,
    WeightSlice,
    compute_landscape,
    first_terms,
    gradient_arrow,
    negative_gradient,
    view_around,
)
from logreg_core.plotting.pairs import Pair, informative_pairs
from logreg_core.plotting.plane import (
    MOST_POINTS,
    Axes,
    Density,
    Plane,
    VisiblePoints,
    about_place,
    about_row,
    nonsingular,
    plane_of,
    visible_points_in,
)
from logreg_core.plotting.sigmoid import (
    MOST_SINGLE_ROWS,
    ScoreDistribution,
    row_loss,
    score_distribution,
)
