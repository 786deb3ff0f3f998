- id: autodev-check
  name: autodev check
  description: Check that flake.nix evaluates, and that its dev shell holds what the project needs. Needs Nix.
  entry: autodev check --quiet
  language: python
  pass_filenames: false
  # Any file can bring a need: a manifest, a CI job, a test that starts a program.
  always_run: true
  stages: [pre-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"
