name: Model benchmark

on:
  workflow_dispatch:
    inputs:
      category:
        description: A prompt, a family, prompts, grounded, rules or all
        default: prompts
      models:
        description: Ollama models, separated by spaces; empty for the standard six
        default: smollm2
      suite:
        type: choice
        description: The projects
        options: [standard, extended, all]
      repair:
        type: choice
        description: model scores the model alone; full adds autodev's repairs
        options: [model, full, none]
      shards:
        description: How many machines share the cells
        default: "6"

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  CATEGORY: ${{ inputs.category }}
  MODELS: ${{ inputs.category != 'rules' && inputs.models || '' }}
  SUITE: ${{ inputs.suite }}
  REPAIR: ${{ inputs.repair }}
  SHARDS: ${{ inputs.shards }}

jobs:
  plan:
    runs-on: ubuntu-latest
    outputs:
      shards: ${{ steps.plan.outputs.shards }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Check the inputs and number the shards
        id: plan
        run: |
          ./justw autodev bench "$CATEGORY" "$MODELS" --suite "$SUITE" --shard "1/$SHARDS" --list >/dev/null
          echo "shards=[$(seq -s , "$SHARDS")]" >>"$GITHUB_OUTPUT"

  shard:
    needs: plan
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: ${{ fromJSON(needs.plan.outputs.shards) }}
    env:
      SHARD: ${{ matrix.shard }}/${{ inputs.shards }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: cachix/install-nix-action@v31
      - name: Take up the results of an earlier attempt
        if: github.run_attempt != '1'
        continue-on-error: true
        uses: actions/download-artifact@v5
        with:
          name: shard-${{ matrix.shard }}
          path: results
      - name: Start Ollama with this shard's models
        if: inputs.category != 'rules'
        run: |
          nix profile install nixpkgs#ollama
          nohup ollama serve >"$RUNNER_TEMP/ollama.log" 2>&1 &
          timeout 60 bash -c 'until ollama list; do sleep 1; done'
          ./justw autodev bench "$CATEGORY" "$MODELS" --suite "$SUITE" --shard "$SHARD" --list |
            awk '$1 != "-" && !seen[$1]++ { print $1 }' | xargs -r -n 1 ollama pull
      - name: Run the cells
        timeout-minutes: 330
        # A failed cell is a result. The machine is thrown away, so it may run the hooks that models write.
        run: |
          ./justw test "$CATEGORY" "$MODELS" --suite "$SUITE" --repair "$REPAIR" --shard "$SHARD" --timeout 1800 --yes ||
            [ $? = 1 ]
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: shard-${{ matrix.shard }}
          path: results/results.jsonl
          overwrite: true

  report:
    needs: [plan, shard]
    if: ${{ !cancelled() && needs.plan.result == 'success' }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v5
        with:
          pattern: shard-*
          path: shards
      - name: Merge the shards
        run: |
          ./justw autodev bench merge shards >summary.txt 2>&1 || [ $? = 1 ] || { cat summary.txt; exit 1; }
          sed 's/^/    /' summary.txt | tee -a "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        with:
          name: report
          path: results
          overwrite: true
