package clients

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/vectormcp/vector-mcp/pkg/network"
)

// Change is an edit of a configuration file that has not been written yet.
type Change struct {
	// Path is the file, after any symbolic link.
	Path string
	// Plan is the one given, with its network settled.
	Plan Plan
	// Kept names the variables of our earlier entries that stay in force.
	Kept []string
	// SignerEnv is all that the client will give the signer, kept variables included.
	SignerEnv map[string]string
	// Shadowed lists Claude Code's projects that have entries of their own under
	// our names, which it prefers there.
	Shadowed []string

	before, after []byte
}

// Prepare reads the file at path, which need not exist, and works out the edit.
func Prepare(path string, plan Plan) (*Change, error) {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	} else if _, err := os.Readlink(path); err == nil {
		return nil, fmt.Errorf("%s is a link to a file that does not exist; mend or remove the link", path)
	}
	before, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	builder, signer := ourEntries(before)
	if err := plan.mayReplace(builder, signer); err != nil {
		return nil, fmt.Errorf("%s was left as it is: %w", path, err)
	}
	// A repeated setup must not move the agent to another chain.
	chain, known := network.ByName(cmp.Or(plan.Network, builder.Env[networkVariable], signer.Env[networkVariable], network.TestnetName))
	if !known {
		return nil, fmt.Errorf("%s was left as it is: its %s is not testnet, mainnet or devnet; choose one with --network", path, networkVariable)
	}
	plan.Network = chain.Name
	after, kept, err := plan.edit(before)
	if err != nil {
		return nil, fmt.Errorf("%s was left as it is: %w", path, err)
	}
	_, signer = ourEntries(after)
	return &Change{Path: path, Plan: plan, Kept: kept, SignerEnv: signer.Env, Shadowed: shadowed(after), before: before, after: after}, nil
}

// ourEntries leaves what is wrong with the file for edit to report.
func ourEntries(content []byte) (builder, signer server) {
	if doc, err := parse(content); err == nil {
		builder, _ = doc.entry(BuilderName)
		signer, _ = doc.entry(SignerName)
	}
	return builder, signer
}

func shadowed(content []byte) (folders []string) {
	projects := get(content, "projects")
	for _, project := range members(projects) {
		servers := get(projects[project.start:project.end], "mcpServers")
		if get(servers, BuilderName) != nil || get(servers, SignerName) != nil {
			folders = append(folders, project.name)
		}
	}
	return folders
}

// Preview shows our two entries alone, without the token. The rest of a real
// file may hold other servers' secrets.
func (p Plan) Preview() ([]byte, error) {
	if p.Token != "" {
		p.Token = "(hidden)"
	}
	preview, _, err := p.edit(nil)
	return preview, err
}

func (p Plan) edit(content []byte) (edited []byte, kept []string, err error) {
	doc, err := parse(content)
	if err != nil {
		return nil, nil, err
	}
	signer, err := doc.register(SignerName, p.signer())
	if err != nil {
		return nil, nil, err
	}
	wanted := p.builder(signer.Env)
	builder, err := doc.register(BuilderName, wanted)
	if err != nil {
		return nil, nil, err
	}
	return doc.bytes(), append(wanted.keptIn(builder), p.signer().keptIn(signer)...), nil
}

// Needed reports whether the file differs from what is wanted.
func (c *Change) Needed() bool { return !bytes.Equal(c.before, c.after) }

// Apply replaces the file in one step, and returns the path of its backup if it
// had content. Both are private, since entries can hold tokens.
func (c *Change) Apply() (backup string, err error) {
	if err := os.MkdirAll(filepath.Dir(c.Path), 0o700); err != nil {
		return "", err
	}
	if len(c.before) > 0 {
		if backup, err = c.writeBeside(time.Now().Format(".20060102-150405-*.bak"), c.before); err != nil {
			return "", fmt.Errorf("back up %s: %w", c.Path, err)
		}
	}
	next, err := c.writeBeside(".*.tmp", c.after)
	if err != nil {
		return backup, fmt.Errorf("write %s: %w", c.Path, err)
	}
	defer os.Remove(next)
	// A running client rewrites its file whenever it likes.
	if now, _ := os.ReadFile(c.Path); !bytes.Equal(now, c.before) {
		return backup, fmt.Errorf("%s changed meanwhile and was left as it is; run this again", c.Path)
	}
	return backup, os.Rename(next, c.Path)
}

func (c *Change) writeBeside(suffix string, content []byte) (string, error) {
	file, err := os.CreateTemp(filepath.Dir(c.Path), filepath.Base(c.Path)+suffix)
	if err != nil {
		return "", err
	}
	_, err = file.Write(content)
	if err := errors.Join(err, takeOwner(file, c.Path), file.Sync(), file.Close()); err != nil {
		return "", errors.Join(err, os.Remove(file.Name()))
	}
	return file.Name(), nil
}
