// Each passes the words up to the cursor to `cronward __complete`, and completes file names if that has no answer.
export const SCRIPTS = {
  bash: `_cronward() {
  local IFS=$'\\n'
  COMPREPLY=($(cronward __complete -- "\${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null))
}
complete -o default -F _cronward cronward
`,
  zsh: `#compdef cronward
_cronward() {
  local -a candidates=(\${(f)"$(cronward __complete -- "\${(@)words[2,CURRENT]}" 2>/dev/null)"})
  if (( $#candidates )); then compadd -a candidates; else _files; fi
}
if [[ $funcstack[1] == _cronward ]]; then _cronward; else compdef _cronward cronward; fi
`,
};
