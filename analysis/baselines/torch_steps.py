"""The work in PyTorch, a kernel for each operator, on random BF16 values.

As in serving engines, q, k and v share one matrix product, and so do gate and up. Experts are two
grouped products over the tokens, sorted by expert.
"""

import itertools
import math
from collections.abc import Callable

import torch
import torch.nn.functional as F
from torch import Tensor

from .cases import Linear, ModelStep

Step = Callable[[], object]

# Layers take turns with the tensors of a few, which are still far larger than L2.
LEAST_DISTINCT_LAYERS = 4
LEAST_DISTINCT_BYTES = 1e9


def random(device: str, *shape: int) -> Tensor:
    return torch.empty(shape, device=device, dtype=torch.bfloat16).normal_(std=0.02)


def norm(x: Tensor, weight: Tensor) -> Tensor:
    scale = torch.rsqrt(x.float().pow(2).mean(-1, keepdim=True) + 1e-6)
    return (x.float() * scale).to(x.dtype) * weight


def rope(x: Tensor, cos: Tensor, sin: Tensor) -> Tensor:
    first, second = x.chunk(2, -1)
    return torch.cat((first * cos - second * sin, second * cos + first * sin), -1)


class Layer:
    """One layer's weights and cache."""

    def __init__(self, sizes: ModelStep, device: str) -> None:
        self.heads = (sizes.heads, sizes.kv_heads, sizes.kv_heads)
        self.head_dim = sizes.head_dim
        self.qk_norm = sizes.qk_norm
        self.attention_norm = random(device, sizes.hidden) + 1
        self.qkv = random(device, sum(self.heads) * sizes.head_dim, sizes.hidden)
        self.q_norm = random(device, sizes.head_dim) + 1
        self.k_norm = random(device, sizes.head_dim) + 1
        self.output = random(device, sizes.hidden, sizes.heads * sizes.head_dim)
        self.mlp_norm = random(device, sizes.hidden) + 1
        self.active_experts = sizes.active_experts
        stack = [sizes.experts] if sizes.experts else []
        self.gate_up = random(device, *stack, 2 * sizes.intermediate, sizes.hidden)
        self.down = random(device, *stack, sizes.hidden, sizes.intermediate)
        if sizes.experts:
            self.router = random(device, sizes.experts, sizes.hidden)
            # Added to the scores, so that tokens that have grown alike still choose evenly.
            self.spread = 100 * torch.randn(sizes.rows, sizes.experts, device=device)
        # A ragged batch's sequences lie end to end, as variable-length attention takes them.
        self.packed = isinstance(sizes.context, tuple)
        if isinstance(sizes.context, tuple):
            cache: tuple[int, ...] = (sum(sizes.context), sizes.kv_heads, sizes.head_dim)
        else:
            cache = (sizes.batch, sizes.kv_heads, sizes.context, sizes.head_dim)
        self.keys = random(device, *cache)
        self.values = random(device, *cache)


def mlp(x: Tensor, layer: Layer) -> Tensor:
    gate, up = F.linear(x, layer.gate_up).chunk(2, -1)
    return F.linear(F.silu(gate) * up, layer.down)


def experts(x: Tensor, layer: Layer) -> Tensor:
    active = layer.active_experts
    scores, chosen = (F.linear(x, layer.router).float() + layer.spread).topk(active)
    chosen, order = chosen.flatten().sort()
    ends = (chosen[:, None] <= torch.arange(len(layer.router), device=x.device)).sum(0).int()
    gathered = x[order // active]
    gate, up = torch._grouped_mm(gathered, layer.gate_up.transpose(1, 2), offs=ends).chunk(2, -1)
    y = torch._grouped_mm(F.silu(gate) * up, layer.down.transpose(1, 2), offs=ends)
    back = torch.empty_like(order).scatter_(0, order, torch.arange(len(order), device=x.device))
    return (y[back].view(len(x), active, -1) * scores.softmax(-1)[..., None]).sum(1).to(x.dtype)


# Every layer uses the same three compiled functions, so one layer is enough to tune them all.
@torch.compile(dynamic=False, fullgraph=True)
def before_attention(
    x: Tensor, layer: Layer, cos: Tensor, sin: Tensor, positions: Tensor
) -> Tensor:
    """Returns q as [batch, tokens, heads, head_dim]. Attention's output follows that layout."""
    qkv = F.linear(norm(x, layer.attention_norm), layer.qkv)
    q, k, v = qkv.view(-1, len(cos), sum(layer.heads), layer.head_dim).split(layer.heads, 2)
    if layer.qk_norm:
        q, k = norm(q, layer.q_norm), norm(k, layer.k_norm)
    if layer.packed:
        layer.keys[positions] = rope(k, cos, sin)[:, 0]
        layer.values[positions] = v[:, 0]
    else:
        layer.keys[:, :, positions] = rope(k, cos, sin).transpose(1, 2)
        layer.values[:, :, positions] = v.transpose(1, 2)
    return rope(q, cos, sin)


@torch.compile(dynamic=False, fullgraph=True)
def after_attention(x: Tensor, attended: Tensor, layer: Layer) -> Tensor:
    x = x + F.linear(attended, layer.output)
    return x + (experts if layer.active_experts else mlp)(norm(x, layer.mlp_norm), layer)


@torch.compile(dynamic=False, fullgraph=True)
def logits(x: Tensor, final_norm: Tensor, table: Tensor) -> Tensor:
    return F.linear(norm(x, final_norm), table)


Attend = Callable[[Tensor, Layer], Tensor]


def attention_of(sizes: ModelStep, device: str) -> tuple[Tensor, Attend]:
    """Where the new keys go, and the attention of q."""
    context = sizes.context
    if isinstance(context, int):
        return (
            torch.arange(context - sizes.tokens, context, device=device),
            lambda q, layer: F.scaled_dot_product_attention(
                q.transpose(1, 2),
                layer.keys,
                layer.values,
                is_causal=sizes.tokens > 1,
                enable_gqa=True,
            ).transpose(1, 2),
        )
    from torch.nn.attention.varlen import varlen_attn  # Older versions lack it.

    key_starts = torch.tensor([0, *itertools.accumulate(context)], dtype=torch.int32, device=device)
    query_starts = torch.arange(len(context) + 1, dtype=torch.int32, device=device)
    return (
        key_starts[1:].long() - 1,
        lambda q, layer: varlen_attn(
            q[:, 0], layer.keys, layer.values, query_starts, key_starts, 1, max(context)
        ),
    )


class Model:
    def __init__(self, sizes: ModelStep, device: str) -> None:
        self.sizes = sizes
        enough = math.ceil(LEAST_DISTINCT_BYTES / sizes.layer_weight_bytes)
        count = min(sizes.layers, max(LEAST_DISTINCT_LAYERS, enough))
        distinct = [Layer(sizes, device) for _ in range(count)]
        self.layers = [distinct[index % count] for index in range(sizes.layers)]
        # The embedding reads a row for each token, so a table of its own would change no time.
        self.table = random(device, sizes.vocabulary, sizes.hidden)
        self.final_norm = random(device, sizes.hidden) + 1
        self.ids = torch.randint(sizes.vocabulary, (sizes.rows,), device=device)
        self.positions, self.attend = attention_of(sizes, device)
        angles = 100 * random(device, sizes.tokens, 1, sizes.head_dim // 2)
        self.cos, self.sin = angles.cos(), angles.sin()

    def last_logits(self) -> Tensor:
        """Of each sequence's last token."""
        x = self.table[self.ids]
        for layer in self.layers:
            q = before_attention(x, layer, self.cos, self.sin, self.positions)
            x = after_attention(x, self.attend(q, layer).reshape(len(x), -1), layer)
        tokens = self.sizes.tokens
        return logits(x[tokens - 1 :: tokens], self.final_norm, self.table)

    def step(self) -> Tensor:
        return self.last_logits().argmax(-1)


def linear_step(sizes: Linear, device: str) -> Step:
    x, weight = random(device, sizes.rows, sizes.depth), random(device, sizes.columns, sizes.depth)
    return lambda: F.linear(x, weight)
