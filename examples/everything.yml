# Every challenger and study, on the public card data, with the compact weights. It needs the catboost and lightgbm extras.
model: {id: card-fraud-everything, version: "1.0", owner: Fraud Analytics, tier: high, use: Rank card payments for review}
data:
  path: https://storage.googleapis.com/download.tensorflow.org/data/creditcard.csv
  time: Time
  target: Class
  amount: Amount
embeddings:
  tabicl: {weights: compact, members: 2, context_rows: 1000}
  tabpfn: {weights: compact, members: 2, context_rows: 1000}
tuning: {candidates: 16, folds: 5}
challengers: [logistic, catboost, lightgbm, tabicl, tabpfn, stack]
studies: [stacking, disagreement, engineered-features, learning-curve, time-feature, seeds, embedding-map, reference-recipe]
