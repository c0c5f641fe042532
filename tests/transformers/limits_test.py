"""The limit of the agreement with transformers is each model's own."""

import unittest

import torch

from analysis.agreement.comparison import STEPS, Agreement, Decoded, compare


def agreement(error: float, bf16_error: float) -> Agreement:
    """Of logits whose standard deviation is 1, and whose first token leads by 1."""
    expected = torch.tensor([1.0, 0.0, -1.0]).repeat(STEPS, 1)
    decoded = Decoded([0], [0] * STEPS, expected * (1 + error))
    return compare("model", decoded, expected, expected * (1 + bf16_error))


class Limits(unittest.TestCase):
    def test_a_model_that_rounds_well_gets_a_tight_limit(self) -> None:
        self.assertTrue(agreement(0.03, bf16_error=0.02).passed)
        self.assertFalse(agreement(0.05, bf16_error=0.02).passed)
        self.assertTrue(agreement(0.05, bf16_error=0.1).passed)

    def test_no_model_gets_more_than_a_quarter(self) -> None:
        self.assertTrue(agreement(0.24, bf16_error=1).passed)
        self.assertFalse(agreement(0.26, bf16_error=1).passed)


if __name__ == "__main__":
    unittest.main()
