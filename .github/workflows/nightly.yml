name: nightly

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:
    inputs:
      pin:
        description: Accept the times of this commit or night (or "latest") as the baseline
        required: false

permissions:
  contents: write # for the branch that holds the history

concurrency: nightly

jobs:
  measure:
    runs-on: ubuntu-24.04
    timeout-minutes: 40
    env:
      HISTORY_BRANCH: performance-history
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - name: Allow the lab its namespaces
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - name: Check out the history
        run: |
          if git show-ref --quiet "refs/remotes/origin/$HISTORY_BRANCH"; then
            git worktree add nightly/history "$HISTORY_BRANCH"
          else
            git worktree add --detach nightly/history
            git -C nightly/history switch --orphan "$HISTORY_BRANCH"
          fi
      - name: Pin the baseline
        if: inputs.pin
        env:
          PIN: ${{ inputs.pin }}
        run: |
          # Status 1 says that later nights are slower, which the next step reports.
          pipx run --spec ./plots collbench-report history nightly/history --pin "$PIN" \
            --max-cases 0 -o nightly/pinned || [ $? = 1 ]
      - run: ci/nightly --output nightly/tonight
      - name: Show the summary
        if: ${{ !cancelled() && hashFiles('nightly/tonight/summary.md') }}
        run: cat nightly/tonight/summary.md >>"$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: nightly
          path: nightly/tonight
      - name: Keep the history
        if: ${{ !cancelled() && github.ref_name == 'main' }}
        working-directory: nightly/history
        run: |
          git add --all
          git diff --cached --quiet && exit
          git -c user.name=nightly -c user.email=nightly@invalid commit -m "Record $GITHUB_SHA"
          git push origin "$HISTORY_BRANCH"
