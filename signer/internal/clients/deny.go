package clients

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"path/filepath"
	"strings"
)

// DenyRules gives Claude Code settings that keep its tools from running the
// owner's commands, and from the private files and directories.
func DenyRules(private []string) ([]byte, error) {
	var settings struct {
		Permissions struct {
			Deny []string `json:"deny"`
		} `json:"permissions"`
	}
	rules := []string{"Bash(" + SignerName + ":*)"}
	for _, path := range private {
		rules = append(rules, "Read("+pattern(path)+")", "Edit("+pattern(path)+")")
	}
	settings.Permissions.Deny = rules
	encoded, err := json.Marshal(settings, jsontext.WithIndent("  "))
	return append(encoded, '\n'), err
}

// pattern starts with two slashes, since one would mean the settings file's folder.
// C:\Users is written //c/Users.
func pattern(path string) string {
	volume := filepath.VolumeName(path)
	drive := strings.ToLower(strings.TrimSuffix(volume, ":"))
	return "//" + strings.TrimPrefix(drive+filepath.ToSlash(path[len(volume):]), "/")
}
