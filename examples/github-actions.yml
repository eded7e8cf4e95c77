# Copy to .github/workflows/verify.yml. It expects a clone of supervisor in tools/supervisor
# (a submodule or a vendored copy), the evidence in evidence/, and what you accept in policy/.
name: Verify skills

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  verify:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      # The verifier and the policy come from the base, so that a pull request cannot loosen them.
      - uses: actions/checkout@v4
        with:
          ref: ${{ github.event.pull_request.base.sha || github.sha }}
          path: trusted
          submodules: true
          persist-credentials: false
      - uses: actions/checkout@v4
        with:
          path: submitted
          persist-credentials: false
      - uses: actions/setup-go@v5
        with:
          go-version-file: trusted/tools/supervisor/go.mod
          cache-dependency-path: trusted/tools/supervisor/go.sum
      - name: Build supervisor
        run: go install -C trusted/tools/supervisor ./cmd/supervisor

      - name: Verify
        shell: bash
        run: |
          arguments=(
            --charter trusted/policy/charter.json
            --min-coverage 0.7
            --require-all-pass
            --require-witnessed
            --key trusted/policy/signer.pub
            submitted/evidence
          )
          # Each command writes its report and then exits with the verdict, which is kept for the end.
          status=0
          supervisor verify --format markdown "${arguments[@]}" >>"$GITHUB_STEP_SUMMARY" || status=$?
          supervisor verify --format junit "${arguments[@]}" >junit.xml || status=$?
          supervisor report -o report.html "${arguments[@]}" || status=$?
          exit "$status"

      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: supervisor-reports
          path: |
            junit.xml
            report.html
