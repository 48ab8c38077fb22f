# The full public card data of Worldline and the Machine Learning Group of the Université Libre de Bruxelles (ODbL):
# 284,807 payments, 492 frauds. With the published TabPFN weights this takes many hours on a CPU: run `check` first.
model:
  id: card-fraud
  version: "1.0"
  owner: Fraud Analytics
  tier: high
  use: Rank card payments for review
data:
  path: https://storage.googleapis.com/download.tensorflow.org/data/creditcard.csv
  time: Time
  target: Class
  amount: Amount
embeddings:
  tabicl: {weights: published, members: 8}
  tabpfn: {weights: published, members: 8}
comparison: {candidate: raw+tabicl, incumbent: raw-all-history}
