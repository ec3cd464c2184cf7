# shellcheck shell=bash
# Sourced by scripts that download from Debian 13, and install nothing.

# usage: apt_of_debian_13 FOLDER deb|deb-src ARGUMENT...
# Runs apt-get on the machine's own Debian mirror, with a state that belongs to FOLDER.
apt_of_debian_13() {
  local apt=$1 kind=$2 mirror
  shift 2
  mkdir -p "$apt"/{lists/partial,cache/archives/partial,none}
  touch "$apt/status"
  # shellcheck disable=SC2016
  mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Label: Debian' | sed -n 1p)
  [[ $mirror ]] || {
    echo "This script needs Debian, after 'apt-get update'." >&2
    return 1
  }
  echo "$kind [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror trixie main" \
    >"$apt/sources.list"
  local options=(-qq -o "Dir::Etc::SourceList=$apt/sources.list" -o "Dir::Etc::SourceParts=$apt/none"
    -o "Dir::State::Lists=$apt/lists" -o "Dir::State::status=$apt/status" -o "Dir::Cache=$apt/cache"
    -o "APT::Sandbox::User=$(id --user --name)")
  apt-get "${options[@]}" update
  apt-get "${options[@]}" "$@"
}
