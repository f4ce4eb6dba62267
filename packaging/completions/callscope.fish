# Commands, options and values come from callscope itself, so they are never out of date.
function __callscope_complete
    set -l words (commandline -opc)
    set -l word (commandline -ct)
    if test (count $words) = 1
        callscope --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) */\1\t/p'
    else if set -l dashes (contains -i -- -- $words)
        set -e words[1..$dashes]
        complete -C (string join -- ' ' (string escape -- $words) "$word")
    else if string match -q -- '-*' "$word"
        callscope $words[2] --help 2>/dev/null |
            grep -E '^(  -|Usage)' | grep -oE -- '--[[:alnum:]-]+'
    else
        callscope --choices $words[2] $words[-1] | grep .; or __fish_complete_path "$word"
    end
end

complete -c callscope -f -a '(__callscope_complete)'
