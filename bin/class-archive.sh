# shellcheck shell=sh disable=SC2154
# Part of bin/ladle: keeps the class-data archive that shortens Java's start-up.
#
# Each run lists the classes it loads in loaded.PID. A later run adds the lists of ended runs to
# 'classes' and, if that brought many new ones, builds the archive again beside itself. So the archive
# comes to fit whatever this user runs, and no run waits for it or can fail through it.

# Sets cache and archive, or fails if there is to be none.
open_cache() {
  root=${LADLE_CACHE:-${XDG_CACHE_HOME:-${HOME:+$HOME/.cache}}}
  case $root in /*) ;; *) return 1 ;; esac
  [ -n "${LADLE_CACHE:-}" ] || root=$root/ladle
  root=$root/class-data
  user=$(id -u)
  # Before, so as to make nothing in another user's home; after, for the real path.
  [ -d "$root" ] || { is_private "$root" && (umask 077 && mkdir -p "$root"); } || return 1
  root=$(readlink -f -- "$root") && is_private "$root" || return 1
  [ -n "$(find "$root" -prune -user "$user" -perm 700)" ] || return 1

  installation=$({ uname -n && echo "$home $java"; } | cksum)
  installation=$root/${installation%% *}
  # shellcheck disable=SC2012 # Only its checksum is used.
  build=$({ echo "$version" && LC_ALL=C TZ=UTC ls -lniL "$java" "$lib"; } | cksum)
  cache=$installation-${build%% *}
  archive=$cache/archive.jsa
  [ -d "$cache" ] || mkdir -p "$cache"
}

# An archive is code, so nobody but this user and root may be able to change any directory above it.
is_private() {
  directory=$1
  set -- /
  while [ -n "$directory" ]; do
    if [ -e "$directory" ]; then set -- "$@" "$directory/."; fi
    directory=${directory%/*}
  done
  [ -z "$(find "$@" -prune \( ! -user "$user" ! -user 0 \
    -o \( -perm -020 -o -perm -002 \) ! -perm -1000 \) -print 2>&1)" ]
}

# Java itself rejects an archive whose jars have changed, but would then run with none at all.
archive_is_current() {
  [ -f "$archive" ] && [ -z "$(find "$lib/." -newer "$archive" -name '*.jar')" ]
}

# Whether the process that a file is named after has ended.
is_abandoned() {
  [ -e "$1" ] && ! kill -0 "${1##*.}" 2>/dev/null
}

refresh_archive_in_background() {
  # The subshell ends at once, so that Java inherits no child. Without exec, the shell would keep
  # copies of the caller's pipes, and whoever reads those would wait for the archive.
  (
    exec </dev/null >/dev/null 2>&1
    refresh_archive &
  )
}

refresh_archive() {
  cd "$cache" || exit
  # One builder at a time. A killed one's claim lapses.
  find . -name building -mmin +10 -prune -exec rm -rf {} +
  mkdir building || exit
  trap 'rm -rf "$cache/building"' EXIT
  trap 'exit 1' HUP INT TERM

  touch classes
  cp classes building/classes
  for list in loaded.*; do
    if is_abandoned "$list"; then
      # A killed run's last line may be cut short, and ids and pool entries hold for one run only.
      sed -e '$d' -e '/ source: /d' -e '/^@cp /d' -e 's/ id: [0-9]*$//' "$list" >>building/classes
      rm "$list"
    fi
  done
  awk '!seen[$0]++' building/classes >building/distinct
  mv building/distinct classes

  known=$(wc -l <classes)
  archived=0
  if [ -f archived ] && { [ ! -f "$archive" ] || archive_is_current; }; then archived=$(cat archived); fi
  if [ $((known - archived)) -gt 100 ]; then
    build_archive
    # After a failure too, so that a Java that cannot build archives is not asked on every run.
    echo "$known" >archived
  fi
  remove_other_archives
}

build_archive() {
  # Java may crash on half an archive, so it gets its name only once it is whole and on disk.
  partial=$(mktemp building/XXXXXX)
  if nice -n 19 "$java" -Xshare:dump -XX:+UseSerialGC -Xmx256m -XX:SharedClassListFile=classes \
    -XX:SharedArchiveFile="$partial" -cp "$classpath"; then
    sync "$partial"
    mv -f "$partial" "$archive"
  else
    rm -f "$archive"
  fi
}

remove_other_archives() {
  for other in "$installation"-*; do
    [ "$other" = "$cache" ] || rm -rf "$other"
  done
  find "$root" -mindepth 1 -maxdepth 1 -name '[0-9]*-[0-9]*' -mtime +14 -exec rm -rf {} +
}
