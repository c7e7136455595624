package settings

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
)

const envPrefix = "GAMERELAY"

// Sources makes a kong parser read GAMERELAY_* variables and the --config file.
// A flag overrides a variable, which overrides the file. Use it for one parse.
func Sources() []kong.Option {
	return []kong.Option{kong.DefaultEnvars(envPrefix), kong.Resolvers(new(fileResolver))}
}

// FromArgs returns the settings that serve would run with, given these flags.
func FromArgs(args ...string) (*Settings, error) {
	s := new(Settings)
	parser, err := kong.New(s, Sources()...)
	if err != nil {
		return nil, err
	}
	_, err = parser.Parse(args)
	return s, err
}

// Declared returns the declaration of every setting, in order.
func Declared() []*kong.Flag { return declarations(new(Settings)) }

// declarations ties each declaration to its field of s.
func declarations(s *Settings) []*kong.Flag {
	return kong.Must(s, kong.DefaultEnvars(envPrefix), kong.NoDefaultHelp()).Model.Flags
}

// CheckEnvironment refuses a GAMERELAY_* variable that is no setting. A flag that
// concerns one run of a command, such as --repair, has no variable and is tagged env:"-".
func CheckEnvironment() error {
	var known []string
	for _, flag := range Declared() {
		known = append(known, flag.Envs...)
	}
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, envPrefix+"_") && !slices.Contains(known, name) && !isServiceLink(name) {
			return fmt.Errorf("the variable %s is no setting; `gamerelay serve --help` lists them", name)
		}
	}
	return nil
}

// isServiceLink recognises the variables that Kubernetes adds for a Service named gamerelay.
func isServiceLink(name string) bool {
	return os.Getenv("KUBERNETES_SERVICE_HOST") != "" && (strings.Contains(name, "_SERVICE_") || strings.Contains(name, "_PORT"))
}
