package client_test

import (
	"reflect"
	"testing"

	"gamerelay/relay/client"
)

func TestParse(t *testing.T) {
	for raw, want := range map[string]client.Message{
		`["EVENT","s",{"id":"a"}]`:         {Type: "EVENT", Subscription: "s", Event: []byte(`{"id":"a"}`)},
		`[ "EVENT", "s", {"id": "a"} ]`:    {Type: "EVENT", Subscription: "s", Event: []byte(`{"id": "a"}`)},
		`["EVENT","a\",{b",{"id":"a"}]`:    {Type: "EVENT", Subscription: `a",{b`, Event: []byte(`{"id":"a"}`)},
		`["OK","a",true,"duplicate: yes"]`: {Type: "OK", EventID: "a", Accepted: true, Reason: "duplicate: yes"},
		`["EOSE","s"]`:                     {Type: "EOSE", Subscription: "s"},
		`["EOSE","s",["finish"]]`:          {Type: "EOSE", Subscription: "s", Hints: []string{"finish"}},
		`["CLOSED","s","error: why"]`:      {Type: "CLOSED", Subscription: "s", Reason: "error: why"},
		`["NOTICE","hi"]`:                  {Type: "NOTICE", Reason: "hi"},
		`["AUTH","c"]`:                     {Type: "AUTH", Challenge: "c"},
		`["NEG-MSG","s","61"]`:             {Type: "NEG-MSG", Subscription: "s", Negentropy: []byte{0x61}},
		`["NEG-ERR","s","blocked: big",9]`: {Type: "NEG-ERR", Subscription: "s", Reason: "blocked: big"},
		`["COUNT","s",{"count":1}]`:        {Type: "COUNT"},
	} {
		want.Raw = []byte(raw)
		if got, err := client.Parse(want.Raw); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v", raw, got, err)
		}
	}
}

func TestParseRefusesMalformedMessages(t *testing.T) {
	for _, raw := range []string{
		``, `{}`, `[]`, `[1]`, `["EVENT","`, `["EVENT","s"]`, `["OK","a",true]`, `["OK","a","true",""]`,
		`["OK","a",null,""]`, `["EOSE","s","finish"]`, `["NOTICE","hi"] junk`,
	} {
		if got, err := client.Parse([]byte(raw)); err == nil {
			t.Errorf("%s: got %+v", raw, got)
		}
	}
}

func TestEventIDIsNotFooledByText(t *testing.T) {
	for event, want := range map[string]string{
		`{"content":"{\"id\":\"no\"}","id":"yes"}`:         "yes",
		`{"content":"id","tags":[["id","no"]],"id":"yes"}`: "yes",
		`{ "id" : "yes" }`: "yes",
		`{"id":7}`:         "",
		`{"id":"cut`:       "",
		`{}`:               "",
	} {
		if got := string(client.EventID([]byte(event))); got != want {
			t.Errorf("%s: got %q, want %q", event, got, want)
		}
	}
}
