# Runs Chromium with no window, no network and a profile of its own in $scratch.
# shellcheck shell=bash
headless_chromium() {
  local as_root=()
  ((EUID != 0)) || as_root=(--no-sandbox) # As root, it does not start otherwise.
  chromium --headless "${as_root[@]}" --disable-gpu --disable-dev-shm-usage --no-first-run --disable-sync \
    --disable-background-networking --disable-component-update --host-resolver-rules='MAP * ~NOTFOUND' \
    --user-data-dir="${scratch:?}/profile" "$@"
}
