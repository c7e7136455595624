package settings_test

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/nbd-wtf/go-nostr/nip19"
	"golang.org/x/text/encoding/unicode"

	"gamerelay/cmd/gamerelay/settings"
)

var keyA, keyB = strings.Repeat("a", 64), strings.Repeat("b", 64)

func config(t *testing.T, content string) string {
	path := filepath.Join(t.TempDir(), "relay.toml")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return "--config=" + path
}

func parse(t *testing.T, args ...string) *settings.Settings {
	t.Helper()
	s, err := settings.FromArgs(args...)
	if err != nil {
		t.Fatal(err)
	}
	s.Config = ""
	return s
}

func TestAFlagOverridesAVariableOverridesTheFile(t *testing.T) {
	t.Setenv("GAMERELAY_CONFIG", strings.TrimPrefix(config(t, "name = 'file'\ncontact = 'file'\nicon = 'file'"), "--config="))
	t.Setenv("GAMERELAY_NAME", "variable")
	t.Setenv("GAMERELAY_CONTACT", "variable")
	if s := parse(t, "--name=flag"); s.Name != "flag" || s.Contact != "variable" || s.Icon != "file" {
		t.Errorf("got %+v", s.Identity)
	}
}

func TestAFileAsPeopleSaveItMeansWhatTheFlagsDo(t *testing.T) {
	npub, _ := nip19.EncodePublicKey(keyB)
	want := parse(t, "--validator", keyA, keyB, "--gm="+keyA, "--gm="+keyB, "--kinds=default,1", "--min-pow=0", "--no-rate-limits",
		"--min-pow-kind=3423=8", "--max-backlog=2097152", "--name=Café", "--metrics-listen=")
	text := "validator = ['" + keyA + "', '" + npub + "']\ngm = '" + keyA + ", " + keyB + "'\nkinds = ['default', 1]\nmin_pow = 0\n" +
		"no-rate-limits = true\nmax-backlog = '2 MiB'\nname = 'Café'\nmetrics-listen = ''\n[min-pow-kind]\n3423 = 8\n"
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	for _, content := range []string{text, "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n"), wide} {
		if got := parse(t, config(t, content)); !reflect.DeepEqual(got, want) {
			t.Errorf("got  %+v\nwant %+v", got, want)
		}
	}
}

func TestABadSettingIsNamed(t *testing.T) {
	for arg, want := range map[string]string{
		"--min-pow=-1":                   "--min-pow",
		"--kinds=1-":                     "--kinds",
		"--gm=abc":                       "--gm",
		"--max-backlog=1,5MiB":           "--max-backlog",
		"--disk-reserve=255MiB":          "--disk-reserve must be at least 256 MiB",
		"--default-limit=200000":         "--default-limit",
		"--public-url=relay.example":     "--public-url",
		"--trusted-proxy=proxy":          "--trusted-proxy",
		"--config=/no/such/file":         "/no/such/file",
		config(t, "min-pwo = 1"):         `"min-pwo"`,
		config(t, "[policy]\nkinds = 1"): `"policy"`,
		config(t, "min-pow = 'ten'"):     "min-pow",
		config(t, "\nname = gamerelay"):  "line 2",
	} {
		if _, err := settings.FromArgs(arg); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", arg, err, want)
		}
	}
}

func TestKubernetesServiceLinksAreNotTakenForMistypedSettings(t *testing.T) {
	t.Setenv("KUBERNETES_SERVICE_HOST", "192.0.2.1")
	t.Setenv("GAMERELAY_SERVICE_HOST", "192.0.2.2")
	t.Setenv("GAMERELAY_PORT_7447_TCP", "tcp://192.0.2.2:7447")
	if err := settings.CheckEnvironment(); err != nil {
		t.Error(err)
	}
	t.Setenv("KUBERNETES_SERVICE_HOST", "")
	if settings.CheckEnvironment() == nil {
		t.Error("they pass outside Kubernetes too")
	}
}

func TestTheSampleFileHoldsTheDefaults(t *testing.T) {
	setting := regexp.MustCompile(`(?m)^#([a-z])`)
	if lines := len(setting.FindAllString(settings.Sample(), -1)); lines != len(settings.Declared())-1 {
		t.Errorf("%d settings are in the sample", lines)
	}
	if got, want := parse(t, config(t, setting.ReplaceAllString(settings.Sample(), "$1"))), parse(t); fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func TestTheManualHasTheSample(t *testing.T) {
	if manual, err := os.ReadFile("../../../docs/settings.md"); err != nil || !strings.Contains(string(manual), settings.Sample()) {
		t.Errorf("paste the output of `gamerelay config` into docs/settings.md (%v)", err)
	}
}

func TestAReloadKeepsWhatNeedsARestart(t *testing.T) {
	next := parse(t, "--listen=127.0.0.1:1", "--name=new")
	if ignored := settings.KeepFixed(parse(t), next); !slices.Equal(ignored, []string{"listen"}) || !reflect.DeepEqual(next, parse(t, "--name=new")) {
		t.Errorf("ignored %v, and left %+v", ignored, next)
	}
}
