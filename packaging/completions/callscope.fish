# Commands and options come from --help, so they are never out of date.
function __callscope_commands
    callscope --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) */\1\t/p'
end

function __callscope_options
    set -l words (commandline -opc)
    contains -- -- $words; and return
    callscope $words[2] --help 2>/dev/null | grep '^  -' | grep -oE -- '--[[:alnum:]-]+'
end

complete -c callscope -n __fish_use_subcommand -f -a '(__callscope_commands)'
complete -c callscope -n 'not __fish_use_subcommand' -a '(__callscope_options)'
