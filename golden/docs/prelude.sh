# Runs before the commands of a page. It keeps them on loopback and in the scratch directory.
set -euo pipefail

supervisor() {
	local confined=()
	[[ $1 == teach ]] && confined+=(--base-url "$MODEL_URL")
	command supervisor "$@" ${confined[@]+"${confined[@]}"}
}

go() {
	if [[ "$1 $2" == "run ./cmd/supervisor" ]]; then supervisor "${@:3}"; else command go "$@"; fi
}

exits() {
	local status=0
	"${@:2}" || status=$?
	[[ $status == "$1" ]]
}

# The installed program stands in for the download.
npx() { "$@"; }

trap 'echo "failed with $?: $BASH_COMMAND" >&2' ERR
