# Copy to .github/workflows/, and put in fastlock's repository and a version. docs/deployment.md has the action's inputs.
name: lock

on: [push, pull_request]

permissions:
  contents: read

jobs:
  fastlock:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
        with:
          submodules: true # Only if the project has any, such as fastlock itself.
      - uses: OWNER/fastlock@v0.1.0
