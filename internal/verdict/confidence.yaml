# For each band of the malware score, lowest first: the share of the corpus's tuning
# part that was rightly flagged or rightly passed. bench/weigh writes this file.
- 0.99 # 4596 of 4623
- 0.97 # 86 of 87
- 0.76 # 32 of 41
- 0.99 # 267 of 267
