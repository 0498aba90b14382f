# The names that were released. Add to these lists, and never take from them.
# Each line is a place, then the names in it. In JSON, [] is a list and * is a metric or a class.

config keys:
  top: >
    baseline candidate columns confidence_level context costs decide_by description encoding
    examples labels metrics missing models output paired paper positive require scheduler sections
    seed slices task templates threshold_for title truth
  columns: &columns actual confidence count fold group id predicted score scores weight
  costs: false_negative false_positive
  models: >
    columns description features file folds metrics_file mlflow name params revision runs threshold
    transform validation
  models.columns: *columns
  models.mlflow: artifact experiment metrics_only run uri
  require: allow_inconclusive max max_drop metric min slice
  threshold_for: guarantee precision recall

config values:
  context: balanced none precision-first recall-first
  missing: drop refuse
  models.transform: log log10 log1p sqrt
  paper: A4 letter
  sections: >
    appendix calibration changes classes confusion curves fit residuals runs slices summary
    thresholds
  task: binary multiclass regression

flags:
  reportgen: --help --version
  reportgen build: --check --formats -f --help --output -o --quiet -q
  reportgen compare: >
    --actual --context --formats -f --help --id --output -o --positive --predicted --quiet -q
    --score --slice --task --truth
  reportgen init: >
    --actual --context --help --id --output -o --positive --predicted --score --task --truth
  reportgen metrics: --help
  reportgen schema: --help

metrics: >
  accuracy error_rate average_accuracy one_vs_rest_accuracy balanced_accuracy precision recall
  specificity false_positive_rate false_negative_rate npv f1 f2 f0.5 mcc kappa expected_cost
  roc_auc average_precision log_loss brier ece
  mae mse rmse rmsle r2 adjusted_r2 mape median_absolute_error max_error bias

json:
  every task:
    top: >
      baseline candidate changes classes comparisons confidence_level context deciding_metric
      description findings format_version groups inferred inputs models paired positive
      requirements rows slices target_ranges task title trivial verdict weighted
    verdict: beats_baseline best leader outcome text
    models[]: >
      calibration confusion description folds largest_confusions metrics name params per_class rows
      runs safe_threshold threshold worst_rows
    models[].metrics.*: high low method reason value
    models[].worst_rows[]: actual id predicted
    trivial.*: &figure high low method value
    comparisons[]: &comparison against difference high low method metric model p_value reason
    changes[]: against broken broken_examples by_class fixed fixed_examples model
    changes[].broken_examples[]: actual baseline id predicted
    changes[].fixed_examples[]: actual baseline id predicted
    slices[]: &slice column comparisons models rows too_small value
    slices[].models[]: metrics name rows
    slices[].models[].metrics.*: high low method reason value
    slices[].comparisons[]: *comparison
    requirements[]: blocks metric status text
    findings[]: code model text
    inputs[]: file rows sha256
  classification:
    models[].calibration: discrimination miscalibration uncertainty
    models[].per_class.*: f1 fn fp precision recall specificity support tn tp
    models[].per_class.*.f1: *figure
    models[].per_class.*.precision: *figure
    models[].per_class.*.recall: *figure
    models[].per_class.*.specificity: *figure
    changes[].by_class.*: broken fixed
  regression:
    target_ranges[]: *slice
    target_ranges[].models[]: metrics name rows
    target_ranges[].models[].metrics.*: *figure
    target_ranges[].comparisons[]: against difference high low method metric model p_value
  runs:
    models[].runs[]: metrics name threshold
    models[].runs[].metrics.*: *figure
  folds:
    models[].folds[]: metrics name threshold
    models[].folds[].metrics.*: *figure
  many classes:
    models[].largest_confusions[]: actual predicted rows
