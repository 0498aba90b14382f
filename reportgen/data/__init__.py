"""Rows as plain values, and the one way to reach them: an Accumulator run on a TestSet."""

from reportgen.data.accumulator import Accumulator, Additive, Fill, FromSample, Joined, piecewise
from reportgen.data.chunk import (
    Chunk,
    Columns,
    Outputs,
    feature_column,
    other_column,
    slice_column,
    take_columns,
)
from reportgen.data.design import CROSS, Condition, Design, Grouping
from reportgen.data.predictions import InputFile, Model, Predictions
from reportgen.data.sample import SAMPLE_ROWS, Sample, bottom_k, extremes, preview
from reportgen.data.setting import Setting
from reportgen.data.test_set import Request, Rule, Run, TestSet, gather
