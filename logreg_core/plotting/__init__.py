"""The geometry of each plot, shared by the window and the report."""

from logreg_core.plotting.axes import (
    CLASS_COLOURS,
    LIGHT_COLOURS,
    REST_COLOUR,
    SERIES_COLOURS,
    CostScale,
    Span,
    StepScale,
    downsample_curve,
    even_ticks,
    round_up,
)
from logreg_core.plotting.boundary import (
    Shading,
    boundary_segments,
    handles_of,
    score_slopes,
    shading,
    through_handles,
    weight_limits,
    why_no_handles,
)
from logreg_core.plotting.camera import Axis3D, Camera, Projection, draw_axes
from logreg_core.plotting.canvas import Alignment, Box, Canvas, Chart, Colour, Targets
from logreg_core.plotting.cost_surface import (
    MAX_COMPARED_STEPS,
    CostSurface,
    LossComparison,
    compute_cost_surface,
)
from logreg_core.plotting.digits import (
    Drawing,
    ImageChart,
    ImageProblem,
    MisclassifiedImages,
    PadChart,
    Tile,
    WeightImages,
    examples,
    misclassified,
)
from logreg_core.plotting.distribution import Distribution, Distributions
from logreg_core.plotting.landscape import (
    Landscape,
    WeightSlice,
    compute_landscape,
    default_weight_pair,
    gradient_arrow,
    negative_gradient,
    view_around,
)
from logreg_core.plotting.model_charts import (
    compared_forest_plot,
    influence_chart,
    path_validation_chart,
)
from logreg_core.plotting.pairs import Pair, informative_pairs
from logreg_core.plotting.performance_charts import learning_curve_chart
from logreg_core.plotting.plane import (
    MAX_POINTS,
    Axes,
    Density,
    Plane,
    VisiblePoints,
    nonsingular,
    plane_of,
    point_tooltip,
    row_tooltip,
    visible_points_in,
)
from logreg_core.plotting.probability_charts import (
    CaptionedChart,
    calibration_of,
    likelihood_chart,
    odds_charts,
)
from logreg_core.plotting.probability_surface import ModelSurface, SurfaceRows
from logreg_core.plotting.projection import ProjectedRows, Projector
from logreg_core.plotting.row_charts import ConfusionChart
from logreg_core.plotting.sigmoid import (
    MAX_SINGLE_ROWS,
    ScoreDistribution,
    row_loss,
    score_distribution,
)
from logreg_core.plotting.surface import Band, Surface, clipped, segments_of
