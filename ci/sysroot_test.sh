#!/usr/bin/env bash
# Runs ci/sysroot and ci/jdk in a copy, on a made-up machine whose mmdebstrap records its call and writes a few files.
# shellcheck source=toolchains/cmake/script_test.sh
source "$(dirname "$0")/../toolchains/cmake/script_test.sh"
mkdir -p "$scratch"/{checkout,bin,apt/parts,roots}
cp -r "$(dirname "$0")/../ci" "$(dirname "$0")/../toolchains" "$scratch/checkout"
cd "$scratch"
sed -i "s|/etc/os-release|$scratch/os-release|" checkout/ci/{common.sh,sysroot}
echo VERSION_CODENAME=bookworm >os-release
echo "deb file:/one stable main" | tee apt/sources.list apt/parts/{a.list,off.list.disabled} >/dev/null
echo "Types: deb" >apt/parts/b.sources
echo "# Only a comment" >apt/parts/comment.list
export PATH=$scratch/bin:$PATH SCRATCH=$scratch

tool() {
  printf '#!%s\n%s\n' "$BASH" "$2" >"$1"
  chmod +x "$1"
}
# shellcheck disable=SC2016 # The tools expand these themselves.
{
  tool checkout/ci/install 'echo "install $*" >>"$SCRATCH/calls"; echo $PPID >"$SCRATCH/pid"'
  tool bin/id 'echo "${USER_ID:-0}"'
  tool bin/apt-config 'echo "list=$SCRATCH/apt/sources.list parts=$SCRATCH/apt/parts/"'
  tool bin/apt-get 'cat "$SCRATCH/apt/indexes"'
  tool bin/mmdebstrap 'echo "mmdebstrap $*" >>"$SCRATCH/calls"
    while [[ $1 == -* ]]; do shift; done
    cd "$2" && mkdir -p dev "usr/lib/a b" etc || exit
    echo inside >etc/passwd
    ln -s /etc/passwd "usr/lib/a b/deep"
    ln -s /etc/passwd top
    eval "${THEN:-}"'
}

script=sysroot

# expect_status STATUS [ARGUMENT...]
expect_status() {
  local status=0
  : >calls
  "checkout/ci/$script" "${@:2}" >output 2>&1 || status=$?
  ((status == $1)) || fail "ci/$script ${*:2} exited with $status: $(cat output)"
}

# expect_refusal TEXT [ARGUMENT...]
expect_refusal() {
  local before
  before=$(find roots | sort)
  expect_status 2 "${@:2}"
  expect_text output "$1"
  [[ ! -s calls && $(find roots | sort) == "$before" ]] || fail "ci/$script ${*:2} did something"
}

expect_status 0 --no-install aarch64 "roots/my arm" libuv1-dev libck-dev
expect_text calls "install --no-install --target portable sysroot"
expect_text calls "--variant=extract --mode=root"
expect_text calls "--architectures=arm64 --include=libc6-dev,libck-dev,libstdc++6,libuv1-dev bookworm"
[[ $(tail -n 1 calls) == *" $scratch/apt/sources.list $scratch/apt/parts/a.list $scratch/apt/parts/b.sources" ]] ||
  fail "the sources are wrong: $(cat calls)"
[[ $(ls roots) == "my arm" && ! -e "roots/my arm/dev" ]] || fail "something was left: $(find roots)"

# Links stay inside, wherever the sysroot goes.
mv "roots/my arm" roots/arm
for link in top "usr/lib/a b/deep" "lib/a b/deep"; do expect_text "roots/arm/$link" inside; done

expect_status 0 arm64 roots/arm/ libck-dev
[[ ! -s calls ]] || fail "a second run did something"

mkdir roots/{empty,mine} && touch roots/mine/.notes roots/file
USER_ID=1000 expect_status 0 x86_64 roots/empty libck-dev
expect_text calls "--mode=chrootless --format=directory --architectures=amd64"

expect_refusal "made without libtbb-dev" arm64 roots/arm libck-dev libtbb-dev
expect_refusal "of bookworm arm64, not of bookworm amd64" amd64 roots/arm libck-dev
expect_refusal "is not empty" arm64 roots/mine libck-dev
expect_refusal "is not a directory" arm64 roots/file libck-dev
expect_refusal "cannot write in" arm64 roots/file/new libck-dev
expect_refusal usage: arm64 roots/new
expect_refusal usage: arm64 "" libck-dev
expect_refusal "unknown option '--force'" arm64 --force roots/new libck-dev
expect_refusal "unknown architecture 'arm'" arm roots/new libck-dev
expect_refusal "'a,b' is not the name" arm64 roots/new a,b
expect_refusal "Debian 12 (bookworm) has no riscv64" riscv64 roots/new libck-dev

# A run that fails or is stopped leaves nothing. One that is killed cannot clear up, but leaves no DIR.
THEN="echo Unable to locate; exit 1" expect_status 2 arm64 roots/new libck-dev
expect_text output "Unable to locate"
# shellcheck disable=SC2016 # The made-up mmdebstrap expands these.
{
  THEN='kill -TERM $(<../../pid)' expect_status 130 arm64 roots/new libck-dev
  ! compgen -G 'roots/new*' || fail "an unfinished sysroot was left"
  THEN='kill -KILL $(<../../pid)' expect_status 137 arm64 roots/new libck-dev
  [[ ! -e roots/new ]] || fail "a killed run left a sysroot"

  # DIR fills up during the run: with a user's file, and with the same sysroot.
  THEN='mkdir ../taken && touch ../taken/notes' expect_status 2 arm64 roots/taken libck-dev
  [[ $(ls -A roots/taken) == notes ]] || fail "it mixed its files with others"
  THEN='cp -a ../arm ../twin' expect_status 0 arm64 roots/twin libck-dev
}

# Another release comes from the mirror that has this machine's own.
printf '%s\n' "bookworm-security main file:/security/" "nodistro main file:/vendor/" >apt/indexes
expect_refusal "no source for Debian's main archive" --release trixie riscv64 roots/later libck-dev
echo "bookworm main file:/mirror/" >>apt/indexes
expect_status 0 --release trixie riscv64 roots/later libck-dev
[[ $(tail -n 1 calls) == *"libstdc++6 trixie $scratch/roots/later."*" deb file:/mirror/ trixie main" ]] ||
  fail "the release or its source is wrong: $(cat calls)"
expect_status 0 --release=bookworm arm64 roots/own libck-dev
expect_text calls "$scratch/apt/sources.list"
expect_refusal "of bookworm arm64, not of trixie arm64" --release trixie arm64 roots/arm libck-dev
expect_refusal "needs a code name, such as trixie, not '13'" --release 13 arm64 roots/new libck-dev
expect_refusal "needs a code name" arm64 roots/new libck-dev --release

script=jdk expect_status 0 --no-install riscv64
expect_text calls "install --no-install"
expect_text calls "riscv64 --include=libc6-dev,libstdc++6,openjdk-21-jre-headless trixie"
script=jdk expect_status 0
[[ $(grep -c ^mmdebstrap calls) == 2 && $(cd checkout/build/jdk && echo *) == "aarch64 riscv64 x86_64" ]] ||
  fail "ci/jdk did not add the other two: $(cat calls)"
script=jdk expect_status 0
[[ ! -s calls ]] || fail "a second run of ci/jdk did something"
script=jdk expect_refusal "unknown argument 'arm64'" x86_64 arm64

echo 'VERSION_CODENAME="trixie"' >os-release
expect_status 0 riscv64 roots/new libck-dev
expect_text calls "--architectures=riscv64 --include=libc6-dev,libck-dev,libstdc++6 trixie"
expect_refusal "not of trixie arm64" arm64 roots/arm libck-dev

# Ubuntu's mirror has neither Debian's releases nor every architecture.
printf '%s\n' ID=ubuntu VERSION_CODENAME=noble >os-release
echo "noble main file:/ubuntu/" >apt/indexes
rm -r checkout/build/jdk/aarch64
script=jdk expect_status 0 aarch64
expect_text calls "--keyring=/usr/share/keyrings/debian-archive-keyring.gpg"
[[ $(tail -n 1 calls) == *" trixie $scratch/checkout/build/jdk/aarch64.unfinished."?????? ]] ||
  fail "ci/jdk named a source: $(cat calls)"
expect_status 0 arm64 roots/noble libck-dev
[[ $(tail -n 1 calls) == *"--components=main,universe "*" noble $scratch/roots/noble.unfinished."?????? ]] ||
  fail "the components or the sources are wrong: $(cat calls)"

echo VERSION_CODENAME=trixie >os-release
rm apt/sources.list apt/parts/{a.list,b.sources}
expect_refusal "apt has no sources" arm64 roots/other libck-dev
: >os-release
expect_refusal "names no release" arm64 roots/other libck-dev
