. ./slug.sh

count=0 status=0
check() {
	count=$((count + 1))
	got=$(slug "$1")
	if [ "$got" = "$2" ]; then
		echo "ok $count - $1"
	else
		echo "not ok $count - $1: got $got, want $2"
		status=1
	fi
}

echo 1..5
check 'Flour' flour
check 'Rye Bread' rye-bread
check 'Salt & Pepper' salt-pepper
check 'Tea,  then cake' tea-then-cake
check '(Almost) done!' almost-done
exit $status
