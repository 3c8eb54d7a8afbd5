#compdef vitric

local offered
if [[ $PREFIX == -* ]]; then
    case $words[2] in
@ARMS@
    esac
    compadd -S '' -- ${(M)${=offered}:#*[=,]}
    compadd -- ${${=offered}:#*[=,]}
else
    ((CURRENT == 2)) && compadd @COMMANDS@
    _files
fi
