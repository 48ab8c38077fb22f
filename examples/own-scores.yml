# Two models that were scored elsewhere. To make the table, in this folder:
#   python -c "import riskdossier; riskdossier.simulate(100_000, scores=True).to_parquet('payments.parquet')"
model: {id: payments, version: "2.0", owner: Fraud Analytics, tier: high, use: Rank card payments for review, event: fraud}
data:
  path: payments.parquet
  simulated: true
  time: time
  target: fraud
  id: payment_id
  entities: [customer_id, merchant_id]
  amount: amount
  segments: [channel, region]
train: false
scores: {current: score_v1, proposed: score_v2}
threshold: {alert_rate: 0.01}
