# shellcheck shell=bash disable=SC2154
# Sourced by the other scripts, after they have set `root`: answers --help with the script's opening comment, and --version.

case ${1:-} in
  -h | --help) sed -n '2,/^[^#]/s/^# //p' "$0"; exit ;;
  --version) sed -n 's/^project(lambent VERSION \([^ ]*\).*/lambent \1/p' "$root/CMakeLists.txt"; exit ;;
esac
