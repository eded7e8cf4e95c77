# Makes the files that the docs take the reader to have.
cp examples/replay.charter.json charter.json
supervisor teach --run-dir my-run charter.json >run.jsonl
head -n 1 run.jsonl >skill.json
tail -n 1 run.jsonl >curriculum.json
mkdir skills evidence submissions my-school
sed '$d' run.jsonl >skills/all.jsonl
cp run.jsonl evidence

if command -v openssl; then
	openssl genpkey -algorithm ed25519 -out key.pem
	openssl pkey -in key.pem -pubout -out key.pub
	supervisor sign --key key.pem run.jsonl | tee signed.jsonl >submissions/first.jsonl
fi

for turn in 1 2 3 4 5; do
	echo '{"type": "user", "message": {"role": "user", "content": "What is '$turn' squared?"}}'
	echo '{"type": "assistant", "message": {"role": "assistant", "content": [{"type": "text", "text": "'$((turn * turn))'"}]}}'
done >session.jsonl
