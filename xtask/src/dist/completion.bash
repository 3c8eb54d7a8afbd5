_vitric() {
    local offered word=${COMP_LINE:0:COMP_POINT}
    word=${word##*[[:space:]]}
    case ${COMP_WORDS[1]} in
@ARMS@
    esac
    COMPREPLY=()
    if [[ $word == -* ]]; then
        mapfile -t COMPREPLY < <(compgen -W "$offered" -- "$word")
        [[ ${COMPREPLY[0]} == *[=,] ]] && compopt -o nospace
        # The shell replaces only what follows an equals sign.
        [[ $word == *=* && $COMP_WORDBREAKS == *=* ]] && COMPREPLY=("${COMPREPLY[@]#*=}")
    elif ((COMP_CWORD == 1)); then
        compopt -o filenames
        mapfile -t COMPREPLY < <(compgen -f -W '@COMMANDS@' -- "$word")
    fi
}
complete -o default -F _vitric vitric
