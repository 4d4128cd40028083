# What the ci/ scripts share: errors, Debian's archive, and the table of targets. Source it from the root of the checkout.
# shellcheck shell=bash

fail() {
  echo "$0: $*" >&2
  exit 2
}

# The code name of this machine's release, or nothing.
own_release() { sed -n 's/^VERSION_CODENAME=//p' /etc/os-release 2>/dev/null | tr -d "\"'" || true; }

# The address of the mirror from which apt takes this machine's release, or nothing. Debian's have every other release too.
debian_mirror() {
  # shellcheck disable=SC2016 # apt expands these.
  apt-get indextargets --no-release-info --format '$(RELEASE) $(COMPONENT) $(REPO_URI)' |
    sed -En "s/^($(own_release)|stable|oldstable) main //p" | sed -n 1p
}

target_rows() { tr -d '\r' <toolchains/targets.txt | grep -Ev '^[[:space:]]*(#|$)'; }
all_targets() { target_rows | awk '{ print $1 }'; }
default_targets() { target_rows | awk '$7 == "yes" { print $1 }'; }

# The CPUs of those of the given targets on which HotSpot is tested, as ci/jdk names them.
cpus_with_jdk() { target_rows | awk -v wanted=" $* " '$3 != "portable" && index(wanted, " " $1 " ") { print $2 }' | sort -u; }

# Sets `targets` from the --target options among the arguments, and `install_options` from --no-install.
# Everything but --no-install goes to `other_arguments`.
# shellcheck disable=SC2034 # The caller reads them.
read_options() {
  local argument name previous=""
  targets=() install_options=() other_arguments=()
  for argument in "$@"; do
    if [[ $argument == --no-install ]]; then
      install_options+=(--no-install)
      continue
    fi
    other_arguments+=("$argument")
    if [[ $previous == --target || $argument == --target=* ]]; then
      name=${argument#--target=}
      grep -Fxq -- "$name" <<<"$(all_targets)" ||
        fail "unknown target '$name'. The targets are: $(all_targets | paste -sd ' ')"
      targets+=("$name")
    fi
    previous=$argument
  done
  [[ $previous != --target ]] || fail "--target needs a name. The targets are: $(all_targets | paste -sd ' ')"
}

# The build runs each program to list its tests, so it would crash on a sanitizer that cannot start. Such a target is an
# error if it was named, and is otherwise left out, which the report then says.
leave_out_sanitizers_that_cannot_start() {
  local sanitized wanted=("${targets[@]}")
  ((${#wanted[@]})) || mapfile -t wanted < <(default_targets)
  sanitized=$(target_rows | awk -v wanted=" ${wanted[*]} " '$4 != "-" && index(wanted, " " $1 " ") { print $1 }')
  if [[ -z $sanitized ]] || ci/deploy/check-sanitizers; then return; fi
  ((${#targets[@]} == 0)) || fail "cannot build ${sanitized//$'\n'/, } here"
  echo "$0: leaving out ${sanitized//$'\n'/, }" >&2
  mapfile -t targets < <(default_targets | grep -Fxv "$sanitized")
  # Otherwise ci/build would keep those of an earlier run.
  [[ ! -f build/CMakeCache.txt ]] || cmake -B build --log-level=WARNING "-DFASTLOCK_TARGETS=$(IFS=';' && echo "${targets[*]}")"
}
