package config

import (
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// Source gives the value of a variable, or "" if it is not set.
type Source func(name string) string

// reader turns variables into values and collects every fault. A fault names the
// variable and never its value, which may be a secret put in the wrong place.
type reader struct {
	source Source
	faults []error
}

func (r *reader) fail(name string, err error) {
	if err != nil {
		r.faults = append(r.faults, fmt.Errorf("%s: %w", name, err))
	}
}

func (r *reader) text(name string) string { return strings.TrimSpace(r.source(name)) }

// one parses a variable, or gives fallback if it is unset or empty.
func one[T any](r *reader, name string, fallback T, parse func(string) (T, error)) T {
	if r.text(name) == "" {
		return fallback
	}
	value, err := parse(r.text(name))
	r.fail(name, err)
	return value
}

// many parses a comma-separated list.
func many[T any](r *reader, name string, parse func(string) (T, error)) []T {
	var values []T
	for i, entry := range r.entries(name) {
		value, err := parse(entry)
		if err != nil {
			r.fail(name, fmt.Errorf("entry %d %w", i+1, err))
		}
		values = append(values, value)
	}
	return values
}

func (r *reader) entries(name string) []string {
	var entries []string
	for entry := range strings.SplitSeq(r.text(name), ",") {
		if entry = strings.TrimSpace(entry); entry != "" {
			entries = append(entries, entry)
		}
	}
	if len(entries) == 0 && r.text(name) != "" {
		r.fail(name, errors.New("holds only commas"))
	}
	return entries
}

func between(least, most int) func(string) (int, error) {
	return func(text string) (int, error) {
		n, err := strconv.Atoi(text)
		if err != nil || n < least || n > most {
			return 0, fmt.Errorf("must be a whole number from %d to %d", least, most)
		}
		return n, nil
	}
}

func oneOf(words ...string) func(string) (string, error) {
	return func(text string) (string, error) {
		if text = strings.ToLower(text); slices.Contains(words, text) {
			return text, nil
		}
		return "", fmt.Errorf("must be one of %s", strings.Join(words, ", "))
	}
}

func boolean(text string) (bool, error) {
	switch strings.ToLower(text) {
	case "true", "1", "yes", "on":
		return true, nil
	case "false", "0", "no", "off":
		return false, nil
	}
	return false, errors.New("must be true or false")
}

// HTTPURL accepts an absolute http or https URL. Its error does not quote it.
func HTTPURL(text string) (string, error) {
	u, err := url.Parse(text)
	if err != nil || u.Hostname() == "" || (u.Scheme != "http" && u.Scheme != "https") || strings.Contains(text, " ") {
		return "", errors.New("must be a URL that starts with http:// or https://")
	}
	return text, nil
}

// origin gives the form in which browsers send one.
func origin(text string) (string, error) {
	if text == "*" {
		return text, nil
	}
	u, err := url.Parse(strings.ToLower(text))
	if err != nil || u.Scheme == "" || u.Host == "" || strings.Contains(u.Host, "*") || strings.Trim(u.Path, "/") != "" {
		return "", errors.New("must be * or an origin such as https://app.example.com, without a path")
	}
	defaultPort := map[string]string{"http": ":80", "https": ":443"}[u.Scheme]
	return u.Scheme + "://" + strings.TrimSuffix(u.Host, defaultPort), nil
}

func hostName(text string) (string, error) {
	text = strings.ToLower(strings.Trim(text, "[]"))
	if _, err := netip.ParseAddr(text); err != nil && strings.ContainsAny(text, "/:*@ ") {
		return "", errors.New("must be a host name or an IP address, without a scheme, a port or a wildcard")
	}
	return text, nil
}

func addressRange(text string) (netip.Prefix, error) {
	if address, err := netip.ParseAddr(text); err == nil {
		address = address.Unmap()
		return netip.PrefixFrom(address, address.BitLen()), nil
	}
	prefix, err := netip.ParsePrefix(text)
	if err != nil {
		return prefix, errors.New("must be an IP address, or a range such as 10.0.0.0/8")
	}
	return prefix, nil
}
