# shellcheck shell=bash
# Bash completion for the hlo programs. It asks the program for its flags and passes.

_hlo_complete() {
  local program=$1
  local line=${COMP_LINE:0:COMP_POINT}
  local argument=${line##*[[:space:]]}
  # What bash replaces: it breaks words at = and at quotes, but not at commas.
  local word=$2
  local words head=

  # A list has spaces only within quotes.
  local list_flag='--(passes|xla_disable_hlo_passes|xla_enable_hlo_passes_only)[= ]'
  local open_list="([^[:space:]]*|'[^']*|\"[^\"]*)\$"
  if [[ $line =~ $list_flag$open_list ]]; then
    words=$("$program" --list-passes 2>/dev/null | tr , ' ')
    head=${word%"${word##*[,(]}"}
    compopt -o nospace 2>/dev/null || true
  elif [[ $argument == -* && $argument != *=* ]]; then
    words=$("$program" --help 2>/dev/null | grep -oE '^ {2,6}-[^ ]*(, -[^ ]*)*' |
      grep -oE -- '--[a-z][-a-z_]+=?')
  else
    return  # File names, by default.
  fi
  mapfile -t COMPREPLY < <(compgen -P "$head" -W "$words" -- "${word#"$head"}" | sort -u)
  if [[ ${COMPREPLY[0]-} == *= ]]; then compopt -o nospace 2>/dev/null || true; fi
}

complete -o default -F _hlo_complete hlo-opt hlo-diff hlo-reduce hlo-update-checks
