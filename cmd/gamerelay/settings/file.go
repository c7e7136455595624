package settings

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// fileResolver gives kong the values of the --config file, as they would be written in flags.
type fileResolver struct {
	values map[string]string // by flag name; nil until read
	err    error
}

// Validate reports a file that could not be read. Resolve does not, as kong would blame the flag at hand.
func (f *fileResolver) Validate(*kong.Application) error { return f.err }

func (f *fileResolver) Resolve(ctx *kong.Context, _ *kong.Path, flag *kong.Flag) (any, error) {
	if f.values == nil {
		f.values = map[string]string{}
		for _, config := range ctx.Flags() {
			if path, _ := ctx.FlagValue(config).(string); config.Name == "config" && path != "" {
				f.err = f.read(path)
			}
		}
	}
	value, inFile := f.values[flag.Name]
	if !inFile || slices.ContainsFunc(flag.Envs, func(name string) bool { _, set := os.LookupEnv(name); return set }) {
		return nil, nil
	}
	return value, nil
}

func (f *fileResolver) read(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return fmt.Errorf("--config: %w", err)
	}
	defer file.Close()
	var document map[string]any
	err = toml.NewDecoder(transform.NewReader(file, unicode.BOMOverride(transform.Nop))).Decode(&document)
	if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := syntax.Position()
		return fmt.Errorf("%s, line %d: %w", path, line, err)
	} else if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	declared := Declared()
	for _, key := range slices.Sorted(maps.Keys(document)) {
		name := strings.ReplaceAll(key, "_", "-")
		if name == "config" || !slices.ContainsFunc(declared, func(flag *kong.Flag) bool { return flag.Name == name }) {
			return fmt.Errorf("%s: %q is no setting; keys are named like the flags of `gamerelay serve --help`, outside any [section]", path, key)
		}
		if _, twice := f.values[name]; twice {
			return fmt.Errorf("%s: %q is set twice", path, name)
		}
		f.values[name] = asFlagValue(document[key])
	}
	return nil
}

// asFlagValue writes an array as a,b and a table as k=v,k=v.
func asFlagValue(value any) string {
	var items []string
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			items = append(items, asFlagValue(item))
		}
	case map[string]any:
		for key, item := range value {
			items = append(items, key+"="+asFlagValue(item))
		}
	default:
		return fmt.Sprint(value)
	}
	return strings.Join(items, ",")
}
