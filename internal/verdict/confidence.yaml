# For each band of the malware score, lowest first: the share of the corpus's tuning
# part that was rightly flagged or rightly passed. bench/weigh writes this file.
- 0.99 # 4609 of 4635
- 0.97 # 77 of 78
- 0.80 # 24 of 29
- 0.99 # 276 of 276
