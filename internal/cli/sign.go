package cli

import (
	"context"
	"crypto"
	"os"

	"github.com/urfave/cli/v3"

	"github.com/supervisor/supervisor/internal/check/signature"
	"github.com/supervisor/supervisor/internal/seal"
)

func signCommand() *cli.Command {
	return &cli.Command{
		Name: "sign", Category: "Publish", ArgsUsage: inputsUsage,
		Usage: "pass verified input through, and add a signature for each curriculum, lone skill and charter",
		Description: examples(
			"openssl genpkey -algorithm ed25519 -out key.pem && openssl pkey -in key.pem -pubout -out key.pub",
			"supervisor sign --key key.pem run.jsonl > signed.jsonl", "supervisor verify --key key.pub signed.jsonl"),
		Flags: []cli.Flag{signingKeyFlag()},
		Action: func(_ context.Context, c *cli.Command) error {
			if !c.IsSet("key") {
				return usageError(c, "name the private key with --key FILE")
			}
			key, err := signingKey(c)
			if err != nil {
				return err
			}
			report, err := honestArguments(c)
			if err != nil {
				return err
			}
			for _, skipped := range report.Skipped {
				warnf("left out %s: %s", skipped.File, skipped.Reason)
			}
			if err := seal.Sign(os.Stdout, report, key); err != nil {
				return err
			}
			id, _ := signature.KeyID(key.Public()) // the key has been accepted
			warnf("signed with the key %s", id)
			return exitFor(report.Status)
		},
	}
}

func signingKeyFlag() cli.Flag {
	return &cli.StringFlag{
		Name: "key", TakesFile: true, OnlyOnce: true,
		Usage: "sign with the Ed25519 or P-256 private key in this PEM `FILE`",
	}
}

// signingKey returns nil if --key is not set.
func signingKey(c *cli.Command) (crypto.Signer, error) {
	if !c.IsSet("key") {
		return nil, nil
	}
	return readFlagFile("key", c.String("key"), signature.ParsePrivateKey)
}
