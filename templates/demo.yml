# The config of `riskdossier demo`.
model:
  id: demo-card-fraud
  version: "1.0"
  owner: Fraud Analytics
  tier: high
  use: Rank simulated card payments for review
data:
  path: simulated-payments.parquet
  simulated: true
  time: time
  target: fraud
  id: payment_id
  entities: [customer_id, merchant_id]
  amount: amount
  segments: [channel, region]
  label_delay: 2d
embeddings:
  tabicl: {weights: compact, members: 4, context_rows: 1000}
  tabpfn: {weights: compact, members: 2, context_rows: 400}
tuning: {candidates: 16, folds: 3}
prose:
  purpose: Rank card payments so that analysts review the likeliest frauds first.
  assumptions: [Every fraud is reported within two days.]
  limits: [Not for declining a payment without a person's review.]
  monitoring: Check alerts a day and precision weekly, and calibration monthly.
