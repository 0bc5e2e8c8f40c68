# shellcheck shell=bash
# Usage: unpack_debian FOLDER [APT_OPTION...] PACKAGE...
# Unpacks the packages, and all that they need, into the folder. It needs no root, and installs nothing.
unpack_debian() {
  local folder=$1 state=$1/var/apt word package options=() packages=()
  shift
  for word; do
    if [[ $word = -* ]]; then options+=("$word"); else packages+=("$word"); fi
  done
  mkdir -p "$state"/{lists,archives}/partial
  : >"$state/status"
  local apt=(apt-get -qq -oDebug::NoLocking=1 "-oDir::Cache=$state" "-oDir::State::Lists=$state/lists"
    "-oDir::State::status=$state/status" "${options[@]}")
  "${apt[@]}" update || echo "Not every package list could be updated; going on" >&2
  "${apt[@]}" install -y --download-only --no-install-recommends "${packages[@]}"
  for package in "$state"/archives/*.deb; do dpkg-deb --extract "$package" "$folder"; done
}
