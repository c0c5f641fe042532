# A prompt
{architecture: mistral, layers: 1, hidden: 32, intermediate: 32, heads: 2, vocabulary: 16, window: 3,
 tokens: 5, context: 9, token_ids: [3, 1, 4, 1, 5], rope.scaling: linear, rope.factor: 4}
