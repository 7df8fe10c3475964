# For each band of the malware score, lowest first: the share of the corpus's tuning
# part that was rightly flagged or rightly passed. bench/weigh writes this file.
- 0.99 # 4599 of 4626
- 0.97 # 81 of 82
- 0.72 # 31 of 42
- 0.99 # 268 of 268
