#compdef kernelscope
_kernelscope() {
  local -a found
  found=(${(f)"$(${~words[1]} __complete "${(@)words[2,CURRENT]}" 2>/dev/null)"})
  compadd -a found || _files
}
if [[ $funcstack[1] == _kernelscope ]]; then _kernelscope; else compdef _kernelscope kernelscope; fi
