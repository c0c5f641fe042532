"""The benchmark's PyTorch side on the CPU, at tiny sizes. It needs `make transformers`."""

import dataclasses
import itertools
import unittest
from unittest import mock

import torch
from torch.nn.attention import SDPBackend, sdpa_kernel

from analysis.baselines import torch_steps, torch_timing
from analysis.baselines.cases import Linear, ModelStep

DENSE = ModelStep(3, 5, 2, 32, 24, 4, 2, 16, 50, qk_norm=False)
EXPERTS = dataclasses.replace(DENSE, qk_norm=True, experts=6, active_experts=2)


def prompt_of(sizes):
    return dataclasses.replace(sizes, tokens=sizes.context)


def rms_norm(x, weight):
    return torch.nn.functional.rms_norm(x, x.shape, weight, eps=1e-6)


def rotated(x, model, token):
    turned = torch.complex(*x.chunk(2)) * torch.complex(model.cos[token, 0], model.sin[token, 0])
    return torch.cat((turned.real, turned.imag))


def gated(x, gate_up, down):
    gate, up = (gate_up @ x).chunk(2)
    return down @ (gate * gate.sigmoid() * up)


def one_token_at_a_time(model, sequence):
    """The last logits of a sequence, from products of matrices and vectors."""
    sizes = model.sizes
    caches = [
        (layer.keys[sequence].clone(), layer.values[sequence].clone()) for layer in model.layers
    ]
    for token in range(sizes.tokens):
        row, seen = sequence * sizes.tokens + token, sizes.context - sizes.tokens + token + 1
        x = model.table[model.ids[row]]
        for layer, (keys, values) in zip(model.layers, caches, strict=True):
            heads = (layer.qkv @ rms_norm(x, layer.attention_norm)).split(sizes.head_dim)
            attended = []
            for head in range(sizes.heads):
                group = head * sizes.kv_heads // sizes.heads
                q, k = heads[head], heads[sizes.heads + group]
                if sizes.qk_norm:
                    q, k = rms_norm(q, layer.q_norm), rms_norm(k, layer.k_norm)
                keys[group, seen - 1] = rotated(k, model, token)
                values[group, seen - 1] = heads[sizes.heads + sizes.kv_heads + group]
                scores = keys[group, :seen] @ rotated(q, model, token) / sizes.head_dim**0.5
                attended.append(scores.softmax(0) @ values[group, :seen])
            x = x + layer.output @ torch.cat(attended)
            h = rms_norm(x, layer.mlp_norm)
            if not sizes.experts:
                x = x + gated(h, layer.gate_up, layer.down)
                continue
            shares = (layer.router @ h + layer.spread[row]).softmax(0)
            chosen = shares.argsort()[-sizes.active_experts :]
            for expert in chosen:
                share = shares[expert] / shares[chosen].sum()
                x = x + share * gated(h, layer.gate_up[expert], layer.down[expert])
    return model.table @ rms_norm(x, model.final_norm)


class Values(unittest.TestCase):
    def test_a_step_gives_the_logits_of_one_token_at_a_time(self):
        def in_fp32(device, *shape):
            return 0.2 * torch.randn(shape, device=device)

        torch.manual_seed(0)
        for sizes in (DENSE, EXPERTS, prompt_of(DENSE), prompt_of(EXPERTS)):
            with self.subTest(sizes), torch.compiler.set_stance("force_eager"):
                with mock.patch.object(torch_steps, "random", in_fp32):
                    model = torch_steps.Model(sizes, "cpu")
                for layer in model.layers if sizes.experts else ():
                    layer.spread /= 100  # Or one expert would have all the weight.
                expected = [one_token_at_a_time(model, each) for each in range(sizes.batch)]
                torch.testing.assert_close(
                    model.last_logits(), torch.stack(expected), atol=1e-4, rtol=1e-4
                )

    def test_layers_share_tensors_only_beyond_a_gigabyte(self):
        with mock.patch.object(torch_steps, "Layer", lambda *_: object()):
            for intermediate, distinct in ((24, 12), (1 << 20, 5), (1 << 23, 4)):
                sizes = dataclasses.replace(DENSE, layers=12, intermediate=intermediate)
                layers = torch_steps.Model(sizes, "cpu").layers
                self.assertEqual((len(layers), len(set(layers))), (12, distinct))


class Timing(unittest.TestCase):
    """The steps are traced in BF16 as for Inductor. CUDA's graphs and events are stand-ins."""

    def measured(self, problem, milliseconds, backends=torch_timing.ATTENTION_BACKENDS):
        cuda = mock.MagicMock()
        cuda.get_device_properties().L2_cache_size = 16
        cuda.Event().elapsed_time.side_effect = milliseconds
        clock = mock.Mock(monotonic=itertools.count().__next__)  # Only the least counts of runs.
        with (
            mock.patch.multiple(
                torch_timing, DEVICE="cpu", ATTENTION_BACKENDS=backends, time=clock
            ),
            torch.compiler.set_stance(force_backend="aot_eager"),
        ):
            with mock.patch.object(torch.cuda, "synchronize"):
                measure = torch_timing.prepare("cublas", problem)
            names = ("synchronize", "CUDAGraph", "graph", "Event", "get_device_properties")
            with (
                mock.patch.multiple(torch.cuda, **{name: getattr(cuda, name) for name in names}),
                # Whatever is compiled now keeps the GPU waiting.
                torch._dynamo.config.patch(error_on_recompile=True),
            ):
                return measure()

    def test_the_median_of_the_faster_attention_counts(self):
        backends = (SDPBackend.MATH, SDPBackend.FLASH_ATTENTION)
        result = self.measured(prompt_of(EXPERTS), [9, *5 * [7], 8, 1, 2, 3, 4, 9], backends)
        self.assertEqual(result["time_us"], 3000)
        self.assertEqual(result["variants"]["math"]["time_us"], 7000)

    def test_a_kernel_that_cannot_run_the_case_is_named_and_the_other_counts(self):
        result = self.measured(DENSE, 6 * [2])
        self.assertEqual(list(result["refused"]), ["cudnn_attention"])
        self.assertEqual(list(result["variants"]), ["flash_attention"])

    def test_it_fails_if_no_kernel_can(self):
        def step():
            q = torch.ones(1, 1, 1, 8)
            torch.nn.functional.scaled_dot_product_attention(q, q, q)

        variants = {"cudnn": lambda: sdpa_kernel(SDPBackend.CUDNN_ATTENTION)}
        self.assertRaises(RuntimeError, torch_timing._try_variants, step, variants)

    def test_a_product_is_timed_alone(self):
        self.assertEqual(list(self.measured(Linear(8, 8, 8), 6 * [2])["variants"]), ["cublas"])
