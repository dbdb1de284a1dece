package scenario

import (
	"errors"
	"fmt"
	"net"
	"net/url"
	"strings"

	"go.yaml.in/yaml/v3"
)

// MaxConfigSize is far above any real config. It stops a wrong file from being parsed.
const MaxConfigSize = 1 << 20

// A Config is the part of the user's argus-config.yaml that shapes requests.
type Config struct {
	Targets struct {
		HTTP  target            `yaml:"http"`
		Named map[string]target `yaml:"http_targets"`
		Auth  auth              `yaml:"auth"`
	} `yaml:"targets"`
	RateLimit any `yaml:"rate_limit"`
}

type target struct {
	BaseURL string `yaml:"base_url"`
	Auth    *auth  `yaml:"auth"`
}

type auth struct {
	Type        string `yaml:"type"`
	BearerToken string `yaml:"bearer_token"`
}

var errUnknownTarget = errors.New("the config has no such entry under targets.http_targets")

// ParseConfig reads an argus-config.yaml. Keys that it does not use are ignored.
func ParseConfig(data []byte) (*Config, error) {
	config := new(Config)
	err := yaml.Unmarshal(data, config)
	if fault, ok := errors.AsType[*yaml.TypeError](err); ok {
		// The library goes on to quote the value, which may be a misplaced token.
		line, _, _ := strings.Cut(fault.Errors[0], ":")
		return nil, fmt.Errorf("%s repeats a key, or has a value of the wrong type", line)
	} else if err != nil {
		return nil, err
	}
	if config.Targets.HTTP.BaseURL == "" && len(config.Targets.Named) == 0 {
		return nil, errors.New("targets.http.base_url is missing")
	}
	return config, nil
}

// target returns the default target or the named one, with its auth settled.
func (c *Config) target(name string) (target, error) {
	chosen := c.Targets.HTTP
	if name != "" {
		var found bool
		if chosen, found = c.Targets.Named[name]; !found {
			return target{}, fmt.Errorf("target %q: %w", name, errUnknownTarget)
		}
	}
	if chosen.Auth == nil {
		chosen.Auth = &c.Targets.Auth
	}
	return chosen, nil
}

// originOf keeps the scheme, host and port of a base_url.
func originOf(baseURL string) (string, error) {
	address, err := url.Parse(baseURL)
	if err != nil || address.Hostname() == "" || (address.Scheme != "http" && address.Scheme != "https") {
		return "", errors.New("the config's base_url must start with http:// or https:// and name a host")
	}
	if address.Scheme == "http" && address.Port() == "" {
		address.Host = net.JoinHostPort(address.Hostname(), "8080") // the format's default, not HTTP's
	}
	return address.Scheme + "://" + address.Host, nil
}
