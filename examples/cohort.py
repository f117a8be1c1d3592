"""Prints the simulated cohort of cohort.csv."""

import math
import random

draw = random.Random(2).random
print("age", "sex", "ancestry", "smoker", *(f"rs{number}" for number in range(1, 13)), "disease", sep=",")
for _ in range(2000):
    age, sex, northern, smoker = 40 + int(36 * draw()), "FM"[draw() < 0.5], draw() < 0.5, int(draw() < 0.4)
    # rs1 is far more common in the northern group, whose risk is higher for other reasons.
    frequencies = [0.6 if northern else 0.1, *[0.25] * 11]
    genotypes = [(draw() < frequency) + (draw() < frequency) for frequency in frequencies]
    rule = smoker and (genotypes[3] >= 1 or genotypes[8] >= 1)
    log_odds = -2 + 0.04 * (age - 57) + 0.3 * (sex == "M") + 1.2 * northern + 1.6 * rule
    disease = "case" if draw() < 1 / (1 + math.exp(-log_odds)) else "control"
    print(age, sex, "north" if northern else "south", smoker, *genotypes, disease, sep=",")
