{architecture: mixtral, layers: 1, hidden: 32, intermediate: 16, heads: 2, vocabulary: 16, context: 9,
 experts: {count: 4}}
