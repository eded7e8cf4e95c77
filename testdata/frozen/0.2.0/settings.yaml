exec: {absent: "false", lead: sh lead.sh, mine: exec-model}
prices: {"exec:mine": {input: 1, output: 5}}
