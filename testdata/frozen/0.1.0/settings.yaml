exec: {mine: exec-model}
prices: {"exec:mine": {input: 1, output: 5}}
