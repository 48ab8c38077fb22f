# The default policy. A policy file names only what it changes; null switches a criterion off.

# Gates block the run. They cannot be waived or switched off.
gates:
  min_positives: {context: 5, train: 10, validation: 1, calibration: 5, holdout: 10}
  leak_auc: 0.99        # one feature that reaches this AUC alone gives the label away
  pocket_rows: 20       # the least size of a pocket: a part of a column whose rows are nearly all positive
  pocket_purity: 0.85   # "nearly all", by the lower 95% bound
  pocket_share: 0.2     # a pocket with this share of the positives is rated high
  combined_purity: 0.92 # the same as pocket_purity, for a pocket that takes several columns
  score_average_precision: 0.98  # a supplied score that reaches this, with AUC 0.999, gives the label away
  later_auc: 0.97       # a column that tells this well which entities will have a positive knows later outcomes
  twin_share: 0.02      # share of a window's positives, or of its rows, that may repeat another row

# Criteria raise findings. For a credit model, read Gini wherever a limit is on a gain or a fall in average precision.
criteria:
  min_gain: 0.005               # `better` and `worse` need this difference in average precision
  min_roc_auc: 0.7              # a model has useful skill if its lower bound clears this (a Gini of 0.4), or min_lift
  min_lift: 1.5                 # average precision over prevalence; not for credit models
  min_average_precision: null   # not for credit models
  min_gini: null
  min_precision: null           # at the frozen threshold
  threshold_shortfall: 0.1      # relative miss of the recall target, or excess over the alert budget
  alert_rate_ratio: 2           # the holdout's alert rate against the calibration window's, either way
  calibration_tolerance: 1.25   # factor by which observed/expected and the slope may differ from 1
  base_rate_ratio: 1.5          # holdout against the rows before calibration, either way
  feature_psi: 0.25
  score_psi: 0.25
  slice_gap: 0.1                # shortfall of a period or segment in recall or AUC
  false_alarm_ratio: 2          # a segment's false-alarm rate over the other segments'
  driver_share: 0.8             # share of average precision that may rest on one raw feature
  stress_fall: 0.2              # share of average precision that noise or blanks may cost
  development_fall: 0.2         # share of Gini that may be lost from the earlier rows to the holdout
  grade_herfindahl: 0.25        # concentration over grades; four equal grades give 0.25
  grade_psi: 0.25               # the mix of grades, from the calibration window to the holdout
  min_adverse_impact: 0.8       # a protected group's rate of favourable outcomes over its reference's, either way
  group_error_ratio: 1.25       # the same for its false-alarm rate and its miss rate
  proxy_auc: 0.7                # how well one feature may tell a protected group from its reference

# Groups with fewer rows are pooled in the report.
min_group_rows: 50
# So is a segment with fewer entities than this, if most of their rows are in it: its name could be a customer's.
min_group_entities: 5

# Severity by finding id, where the bank rates it otherwise: high, medium or low.
severities: {}

# Each needs finding, owner, reason and expires; `columns` narrows it.
waivers: []

# A Great Expectations suite of the bank's own, as JSON or YAML.
expectations: null

# When a later run needs review again.
review:
  failed_gate: true
  moved_bar: true
  new_finding: high     # a new finding of this severity or worse
  fall: 0.02            # in the candidate's average precision
  operating_fall: 0.1   # in its precision or recall at the threshold
  alert_ratio: 1.5      # either way: in its alert rate, or between the alerts of the earlier threshold and the new one
  holdout_share: 0.75   # a holdout with a smaller share of the earlier one's rows has moved the bar
  changes: [features, candidate, weights]

# For `monitor`. A change must be beyond chance, and as large as these.
monitoring:
  false_alarms: 0.05       # the chance of any red in a year in which nothing changes
  amber_fall: 0.1          # share lost of recall, precision, average precision or value caught
  red_fall: 0.15
  amber_ratio: 1.25        # either way: in the alert rate, or in observed over expected
  red_ratio: 1.5
  amber_score_psi: 0.1
  red_score_psi: 0.25
  amber_feature_psi: 0.25
  amber_share: 0.1         # of a feature's values that go blank, are new categories, or lie out of range
  red_share: 0.5
  amber_volume_ratio: 1.5  # either way

# By `model.tier`: the longest approval, and the longest time between monitoring reports. For example:
#   tiers: {high: {approval_months: 12, monitoring_days: 31}, low: {approval_months: 36}}
tiers: {}
