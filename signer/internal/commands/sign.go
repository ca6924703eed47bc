package commands

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/textfile"
	"github.com/vectormcp/vector-mcp/signer/internal/audit"
	"github.com/vectormcp/vector-mcp/signer/internal/console"
	"github.com/vectormcp/vector-mcp/signer/internal/keys"
	"github.com/vectormcp/vector-mcp/signer/internal/policy"
	"github.com/vectormcp/vector-mcp/signer/internal/report"
	"github.com/vectormcp/vector-mcp/signer/internal/signing"
	"github.com/vectormcp/vector-mcp/signer/internal/wallet"
)

const (
	inputHelp = `It reads a transaction, or a body alone, from FILE or standard input: as hex, raw CBOR
or a cardano-cli envelope.`
	hashHelp = "the hash that the transaction must have"
	maxInput = 1 << 20
)

// envelope is cardano-cli's file format.
type envelope struct {
	Type        string      `json:"type"`
	Description string      `json:"description"`
	CBOR        cardano.Hex `json:"cborHex"`
}

func decodeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "decode [FILE]", Short: "Show what a transaction would do, and the verdict it would get",
		Long: "Decode shows what a transaction would do, and the verdict it would get. Nothing is logged.\n\n" + inputHelp,
		Args: cobra.MaximumNArgs(1),
	}
	asJSON, hash, key := jsonFlag(cmd), newHashFlag(cmd, "hash", hashHelp), keyFlag(cmd)
	cmd.RunE = onWallet(func(w *wallet.Wallet, args []string) error {
		request, err := readRequest(args, hash, *key)
		if err != nil {
			return err
		}
		state, err := w.Read()
		if err != nil {
			return err
		}
		if _, err := wallet.Confine(state); err != nil {
			return err
		}
		review, err := report.ReviewOf(state, request)
		if err != nil {
			return err
		}
		if *asJSON {
			return console.PrintJSON(review)
		}
		return console.PrintLine(strings.TrimSpace(review.Text()))
	})
	return cmd
}

func signCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "sign [FILE]", Short: "Sign a transaction, under the same policy and budget as the agent",
		Long: "Sign prints the signed transaction in hex or, for a body, the witness.\n\n" + inputHelp +
			"\n\nExit codes: 0 signed, 2 bad input, 3 held, 4 refused, 5 bad configuration or audit log, 6 locked.",
		Example: "  vector-signer sign tx.raw --envelope > tx.signed",
		Args:    cobra.MaximumNArgs(1),
	}
	asJSON, hash, key := jsonFlag(cmd), newHashFlag(cmd, "hash", hashHelp), keyFlag(cmd)
	reason := cmd.Flags().String("reason", "", "a note for the log")
	asEnvelope := cmd.Flags().Bool("envelope", false, "write a cardano-cli envelope")
	cmd.RunE = onWallet(func(w *wallet.Wallet, args []string) error {
		request, err := readRequest(args, hash, *key)
		if err != nil {
			return err
		}
		if *asEnvelope && (request.BodyOnly || *asJSON) {
			return fault.Invalid("--envelope", "needs a whole transaction, and cannot go with --json.")
		}
		request.Reason = *reason
		decision, err := w.Sign(request)
		if err != nil {
			return err
		}
		if *asJSON {
			if err := console.PrintJSON(decision); err != nil {
				return err
			}
		}
		if decision.Verdict != policy.Sign {
			return notSigned(decision)
		}
		console.Tell("Signed.\n%s", strings.TrimSpace(decision.Summary()))
		switch {
		case *asJSON:
			return nil
		case *asEnvelope:
			return console.PrintJSON(envelope{"Witnessed Tx ConwayEra", "Ledger Cddl Format", decision.SignedTx})
		case request.BodyOnly:
			return console.PrintLine(decision.Witness.String())
		default:
			return console.PrintLine(decision.SignedTx.String())
		}
	})
	return cmd
}

// notSigned tells input that is no transaction from a transaction that is refused.
func notSigned(decision report.Decision) error {
	if decision.TxHash.IsZero() {
		return &fault.Error{Code: fault.InvalidArgument, Message: decision.Err().Error(), Standalone: true}
	}
	return decision.Err()
}

// newHashFlag's function gives nil only if the flag was left out. An empty value is
// an error: a script's unset variable must not skip a check.
func newHashFlag(cmd *cobra.Command, name, usage string) hashFlag {
	text := cmd.Flags().String(name, "", usage)
	return func() (hash *cardano.Hash32, err error) {
		if cmd.Flags().Changed(name) {
			hash = new(cardano.Hash32)
			if err = hash.UnmarshalText([]byte(*text)); err != nil {
				err = fault.Invalid("--"+name, "%v.", err)
			}
		}
		return hash, err
	}
}

func keyFlag(cmd *cobra.Command) *keys.Name {
	var name keys.Name
	cmd.Flags().TextVar(&name, "key", name, "the `NAME` of the key that signs: wallet, shared-N, party-N or delegate-N")
	return &name
}

type hashFlag func() (*cardano.Hash32, error)

// readRequest comes before confinement, which would close the input's file.
func readRequest(args []string, hash hashFlag, key keys.Name) (signing.Request, error) {
	txHash, err := hash()
	request := signing.Request{TxHash: txHash, Key: key, By: audit.ByOwner}
	if err != nil {
		return request, err
	}
	content, err := readInput(args)
	if err != nil {
		return request, fault.Invalid("the input", "%v.", err)
	}
	if request.Data, err = transactionIn(content); err != nil {
		return request, err
	}
	request.BodyOnly = request.Data[0]>>5 == cborMap
	return request, nil
}

func readInput(args []string) ([]byte, error) {
	in := os.Stdin
	if len(args) > 0 && args[0] != "-" {
		file, err := os.Open(args[0])
		if err != nil {
			return nil, err
		}
		defer file.Close()
		in = file
	} else if console.InputIsTyped() {
		console.Tell("Paste the transaction, then press Enter and Ctrl-D. Or cancel, and name its file.")
	}
	return io.ReadAll(io.LimitReader(in, maxInput+1))
}

// The major types that a transaction and a body start with. No text does.
const cborList, cborMap = 4, 5

func transactionIn(content []byte) (cardano.Hex, error) {
	if len(content) > maxInput {
		return nil, fault.Invalid("the input", "is over %d bytes, far more than a transaction.", maxInput)
	}
	if len(content) > 0 && (content[0]>>5 == cborList || content[0]>>5 == cborMap) {
		return content, nil
	}
	text, err := io.ReadAll(textfile.Decode(bytes.NewReader(content)))
	var file envelope
	// Hex comes quoted from JSON, and fenced from a build's text.
	if bare := bytes.Trim(text, "\"` \t\r\n"); bytes.HasPrefix(bare, []byte("{")) {
		// The decoder's words are dropped: they quote the file, which might be a key's.
		err := json.Unmarshal(bare, &file)
		if syntax, bad := errors.AsType[*jsontext.SyntacticError](err); bad {
			before := text[:bytes.IndexByte(text, '{')+int(syntax.ByteOffset)]
			return nil, fault.Invalid("the input", "is not valid JSON at line %d.", 1+bytes.Count(before, []byte("\n")))
		} else if err != nil || len(file.CBOR) == 0 {
			return nil, fault.Invalid("the input", "is not a cardano-cli envelope with hex in cborHex.")
		}
	} else if err == nil {
		err = file.CBOR.UnmarshalText(bare)
	}
	if err != nil {
		return nil, fault.Invalid("the input", "%v. Give hex, raw CBOR or a cardano-cli envelope.", err)
	}
	if len(file.CBOR) == 0 {
		return nil, fault.Invalid("the input", "is empty.")
	}
	return file.CBOR, nil
}
