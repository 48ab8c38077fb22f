# The config of `riskdossier demo --kind credit`.
model:
  id: demo-personal-loans
  kind: credit
  version: "2.0"
  owner: Retail Credit Risk
  tier: high
  use: Accept or decline simulated personal loans, and grade them
data:
  path: simulated-loans.parquet
  simulated: true
  time: originated
  target: default
  id: loan_id
  amount: amount
  segments: [channel, purpose]
  protected: {sex: {reference: male}, age: {bands: [25, 62]}}
  label_delay: 12 months
  labels_as_of: 2026-01-31
windows: {calibration_from: 2022-07-01, holdout_from: 2024-01-01}
train: false
scores:
  current: {column: scorecard, scale: points, trained_until: 2020-12-31}
higher_is_safer: current
models:
  proposed: {path: pd-model.ubj, trained_until: 2022-06-30}
directions: {debt_to_income: increasing, arrears_last_year: increasing, income: decreasing}
master_scale:
  A: {up_to: 0.005}
  B: {up_to: 0.01}
  C: {up_to: 0.02}
  D: {up_to: 0.04}
  E: {up_to: 0.08}
  F: {up_to: 0.16}
  G: {up_to: 1}
threshold: {value: 0.08}
costs: {review: 500, missed: amount, loss_share: 0.6}
prose:
  purpose: |
    Estimate the chance that a personal loan defaults within a year. The estimate is used twice:

    - to decline applications at or above the cut-off
    - to grade the accepted loans
  assumptions: [A decline forgoes a margin of 500., Six tenths of a defaulted loan are lost.]
  limits: [Not for loans to businesses.]
  monitoring: Check Gini, the mix of grades and default rates each quarter.
