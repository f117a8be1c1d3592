"""Writes a simulated case-control study as PLINK files, and prints what it planted.

Variants are independent and in Hardy-Weinberg equilibrium, with minor allele frequencies from 0.05
to 0.5. The file is written a block at a time, so its size is not bound by memory.
"""

import argparse
from pathlib import Path

import numpy as np

BLOCK_VARIANT_COUNT = 256
CHROMOSOME_COUNT = 22
# Half of the samples carry an allele of this frequency, so the xor of two such variants has no
# single-variant effect.
HALF_CARRIER_FREQUENCY = 1 - 0.5**0.5


def pack_dosages(dosage: np.ndarray, missing: float, rng: np.random.Generator) -> bytes:
    """Rows of allele counts in the two-bit codes of a .bed file."""
    codes = 3 - dosage - (dosage >> 1)
    if missing:
        codes[rng.random(codes.shape, np.float32) < missing] = 0b01
    code_quartets = np.pad(codes, [(0, 0), (0, -dosage.shape[1] % 4)]).view("<u4")
    return bytes(
        (code_quartets | code_quartets >> 6 | code_quartets >> 12 | code_quartets >> 18).astype(np.uint8).data
    )


def write_study(
    prefix: Path, samples: int, variants: int, plant: str = "pair", missing: float = 0, seed: int = 0
) -> str:
    """Writes PREFIX.bed, .bim and .fam, and returns the planted rule."""
    rng = np.random.default_rng(seed)
    causal = sorted(int(index) for index in rng.choice(variants, 2 if plant == "pair" else 4, replace=False))
    frequency = rng.uniform(0.05, 0.5, (variants, 1))
    frequency[causal] = HALF_CARRIER_FREQUENCY
    carrier_masks = []
    with open(f"{prefix}.bed", "wb") as bed:
        bed.write(b"\x6c\x1b\x01")
        for first in range(0, variants, BLOCK_VARIANT_COUNT):
            block = frequency[first : first + BLOCK_VARIANT_COUNT]
            draws = rng.integers(0, 1 << 16, (len(block), samples), np.uint16)
            carrier_threshold, homozygote_threshold = (
                (fraction * (1 << 16)).astype(np.uint16) for fraction in (1 - (1 - block) ** 2, block**2)
            )
            dosage = (draws < carrier_threshold).view(np.uint8) + (draws < homozygote_threshold).view(
                np.uint8
            )
            carrier_masks += [
                dosage[index - first] > 0 for index in causal if first <= index < first + BLOCK_VARIANT_COUNT
            ]
            bed.write(pack_dosages(dosage, missing, rng))

    if plant == "pair":
        rule, rule_values = "{} ^ {}", carrier_masks[0] ^ carrier_masks[1]
    else:
        rule, rule_values = (
            "({} & {}) | ({} & {})",
            carrier_masks[0] & carrier_masks[1] | carrier_masks[2] & carrier_masks[3],
        )
    cases = rng.random(samples) < np.where(rule_values, 0.62, 0.38)
    loci = (f"{1 + i * CHROMOSOME_COUNT // variants} rs{i} 0 {1000 * (i + 1)} A G\n" for i in range(variants))
    Path(f"{prefix}.bim").write_text("".join(loci))
    Path(f"{prefix}.fam").write_text("".join(f"f{i} s{i} 0 0 1 {1 + case}\n" for i, case in enumerate(cases)))
    return rule.format(*(f"rs{index}[A] >= 1" for index in causal))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prefix", type=Path)
    parser.add_argument("--samples", type=int, default=10_000)
    parser.add_argument("--variants", type=int, default=100_000)
    parser.add_argument(
        "--plant",
        choices=["pair", "rule"],
        default="pair",
        help="a pair with no single-variant effect, or a rule of four variants",
    )
    parser.add_argument("--missing", type=float, default=0, help="the fraction of missing calls")
    parser.add_argument("--seed", type=int, default=0)
    print(write_study(**vars(parser.parse_args())))


if __name__ == "__main__":
    main()
