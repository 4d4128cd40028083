# The GitHub action for a user's project. docs/deployment.md describes it, and ci/action/ has its logic.
name: fastlock
description: Runs a CMake project's concurrency tests on each architecture, under QEMU and in fastlock's explorer.

inputs:
  project:
    description: The folder of the CMake project that calls fastlock_add_tests() or fastlock_test_lock().
    default: .
  targets:
    description: Only these targets, with blanks or commas between them. By default, those of the project.
    default: ""
  options:
    description: Further arguments of `fastlock test`.
    default: ""
  cmake-options:
    description: Further options for configuring the project. Put quotes around one that has a blank.
    default: ""
  artifact:
    description: The name of the artifact that holds the page and the replay files.
    default: fastlock-${{ github.job }}-${{ strategy.job-index }}

outputs:
  results:
    description: The folder with report.html, junit.xml, results.json and the evidence.
    value: ${{ steps.prepare.outputs.results }}

# Values reach the scripts only through the environment. Paths come from there too, because in a container the
# contexts' paths are the host's.
runs:
  using: composite
  steps:
    - name: Check the inputs, and install the compilers and QEMU
      id: prepare
      shell: bash
      run: '"$GITHUB_ACTION_PATH/ci/action/prepare"'
      env:
        INPUT_PROJECT: ${{ inputs.project }}
        INPUT_TARGETS: ${{ inputs.targets }}
        INPUT_OPTIONS: ${{ inputs.options }}

    - id: cache
      uses: actions/cache/restore@v4
      with:
        path: ${{ steps.prepare.outputs.prefix }}
        key: ${{ steps.prepare.outputs.key }}

    - name: Build fastlock
      if: steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: '"$GITHUB_ACTION_PATH/ci/deploy/install-tools" "$PREFIX"'
      env:
        PREFIX: ${{ steps.prepare.outputs.prefix }}

    # At once, since actions/cache would save nothing after a failed test.
    - if: steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ steps.prepare.outputs.prefix }}
        key: ${{ steps.prepare.outputs.key }}

    - name: Build and run the project's matrix
      id: test
      shell: bash
      run: '"$GITHUB_ACTION_PATH/ci/action/test" "$PREFIX" "$WORK"'
      env:
        PREFIX: ${{ steps.prepare.outputs.prefix }}
        WORK: ${{ steps.prepare.outputs.work }}
        INPUT_PROJECT: ${{ inputs.project }}
        FASTLOCK_CMAKE_OPTIONS: ${{ inputs.cmake-options }}

    - name: Write the summary and the notes
      if: always() && steps.test.outcome != 'skipped'
      shell: bash
      run: '"$GITHUB_ACTION_PATH/ci/action/report" "$PREFIX" "$WORK"'
      env:
        PREFIX: ${{ steps.prepare.outputs.prefix }}
        WORK: ${{ steps.prepare.outputs.work }}

    - if: always() && steps.test.outcome != 'skipped'
      uses: actions/upload-artifact@v4
      with:
        name: ${{ inputs.artifact }}
        path: ${{ steps.prepare.outputs.results }}
        if-no-files-found: ignore
        overwrite: true
