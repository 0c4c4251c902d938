# Bash completion for exg's tools. Flags and their choices come from each tool's --help.

# _exg_words TOOL FLAG: the values that the flag takes, if they can be listed.
_exg_words() {
	local choices
	choices=$("$1" --help 2>/dev/null | grep -oE -m 1 -e "$2[ =][a-z_-]+(\|[a-z_-]+)+")
	if [[ $choices ]]; then
		choices=${choices#"$2"?}
		echo "${choices//|/ }"
		return
	fi
	case $2 in
	--mode) echo latency inverse_throughput uops ;;
	--opcode | --opcode-name | --name) "${1%exg*}exg-gen" --list 2>/dev/null ;;
	esac
}

_exg() {
	local tool=${1/#\~/$HOME} word=$2 flag=$3 words listed=
	# Bash splits --flag=value into three words.
	[[ $flag != = ]] || flag=${COMP_WORDS[COMP_CWORD - 2]}
	[[ $word != = ]] || word=
	[[ $flag != -[a-z]?* ]] || flag=-$flag
	# What follows -- is another program's command line.
	if [[ " ${COMP_WORDS[*]:1:COMP_CWORD-1} " == *' -- '* ]]; then
		COMPREPLY=()
		[[ $3 != -- ]] || mapfile -t COMPREPLY < <(compgen -c -- "$word")
		return
	fi

	if [[ $word == -* ]]; then
		words=$("$tool" --help 2>/dev/null | sed '/^example:/,$d' | grep -oE -e '--[a-z][a-z0-9-]*' | sort -u)
		[[ $word != -[a-z]?* || $tool != *exg-exegesis ]] || words=${words//--/-}
	elif [[ $flag == --?* && $flag != *[^a-z0-9-]* ]]; then
		words=$(_exg_words "$tool" "$flag")
		[[ $word != *,* ]] || listed=${word%,*},
	elif [[ ${tool##*/} == exg && $word && $word != *[./]* && -z $(compgen -f -- "$word") ]]; then
		words="sweep cpu $(_exg_words "$tool" --opcode)"
	fi
	mapfile -t COMPREPLY < <(compgen -P "$listed" -W "${words-}" -- "${word#"$listed"}")
}

complete -o default -F _exg exg exg-{gen,asm,capture,run,cluster,report,fit,info,yaml,exegesis}
