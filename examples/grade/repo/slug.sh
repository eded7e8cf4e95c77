# slug TITLE prints a title in the form that it takes in a URL.
slug() {
	printf '%s\n' "$1" |
		tr 'A-Z' 'a-z' |
		sed 's/ /-/g'
}
