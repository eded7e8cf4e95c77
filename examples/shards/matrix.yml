# A GitHub Actions workflow that teaches charter.json in four shards, and merges them.
name: teach
on: workflow_dispatch
jobs:
  teach:
    runs-on: ubuntu-latest
    strategy: {matrix: {shard: [1, 2, 3, 4]}}
    steps:
      - uses: actions/checkout@v4
      # Install supervisor as in ../github-actions.yml.
      - run: supervisor teach --shard ${{ matrix.shard }}/4 charter.json > shard-${{ matrix.shard }}.jsonl
      - uses: actions/upload-artifact@v4
        with: {name: "shard-${{ matrix.shard }}", path: "shard-*.jsonl"}
  merge:
    needs: teach
    runs-on: ubuntu-latest
    steps:
      - uses: actions/download-artifact@v4
        with: {merge-multiple: true}
      # Install supervisor here too.
      - run: supervisor merge shard-*.jsonl > run.jsonl && supervisor verify --min-coverage 0.8 run.jsonl
