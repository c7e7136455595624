package admin

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// Method is one call of the management API.
type Method struct {
	Name    string
	Summary string
	params  []param
	// run returns the result, which is of the JSON type that the NIP gives the method.
	run func(*call) (any, error)
}

// Methods lists the methods. Those not in NIP-86 are purgepubkey, resetkind and listdisallowedkinds.
func Methods() []Method {
	key, id, kind := []param{keyParam, reasonParam}, []param{idParam, reasonParam}, []param{kindParam}
	return []Method{
		{"banpubkey", "Refuse the key's new events.", key, ban(Keys)},
		{"purgepubkey", "Ban the key, and erase its events except game records.", key, (*call).purge},
		{"unbanpubkey", "Lift the key's ban.", key, unban(Keys)},
		{"listbannedpubkeys", "List the banned keys.", nil, listBanned(Keys)},
		{"allowpubkey", "Make the key a member, and lift its ban.", key, allow(Keys)},
		{"unallowpubkey", "End the key's membership.", key, (*call).unallowKey},
		{"listallowedpubkeys", "List the members.", nil, (*call).listMembers},
		{"banevent", "Erase the event, even a game record, and keep it out.", id, ban(Events)},
		{"allowevent", "Lift the event's ban, and dismiss the reports on it.", id, allow(Events)},
		{"listbannedevents", "List the banned events.", nil, listBanned(Events)},
		{"listeventsneedingmoderation", "List the events that users have reported.", nil, (*call).listReported},
		{"allowkind", "Admit the kind, whatever --kinds says.", kind, allow(Kinds)},
		{"disallowkind", "Refuse the kind, whatever --kinds says.", kind, ban(Kinds)},
		{"resetkind", "Leave the kind to --kinds again.", kind, (*call).resetKind},
		{"listallowedkinds", "List every kind that is admitted.", nil, (*call).listAllowedKinds},
		{"listdisallowedkinds", "List the kinds that disallowkind has refused.", nil, (*call).listDisallowedKinds},
		{"blockip", "Shut out an address (IPv6: its /64) or a network.", []param{addressParam, reasonParam}, (*call).block},
		{"unblockip", "Lift a block.", []param{addressParam, reasonParam}, (*call).unblock},
		{"listblockedips", "List the blocked addresses and networks.", nil, listBanned(Networks)},
		{"changerelayname", `Override --name; "" ends that.`, []param{textParam}, describe(Name)},
		{"changerelaydescription", `Override --description; "" ends that.`, []param{textParam}, describe(Description)},
		{"changerelayicon", `Override --icon; "" ends that.`, []param{urlParam}, describe(Icon)},
		{"supportedmethods", "List the other methods.", nil, (*call).listMethods},
	}
}

func findMethod(name string) (Method, error) {
	methods := Methods()
	i := slices.IndexFunc(methods, func(m Method) bool { return m.Name == name })
	if i < 0 {
		return Method{}, fmt.Errorf("there is no method %.40q; supportedmethods lists them", name)
	}
	return methods[i], nil
}

// Usage returns the method's name and parameters, as in "banpubkey KEY [REASON]".
func (m Method) Usage() string {
	words := []string{m.Name}
	for _, p := range m.params {
		if p.optional {
			words = append(words, "["+p.name+"]")
		} else {
			words = append(words, p.name)
		}
	}
	return strings.Join(words, " ")
}

// convertParams checks the number of values, and converts each by its parameter.
func convertParams[From, To any](m Method, values []From, convert func(param, From) (To, error)) ([]To, error) {
	if len(values) > len(m.params) || len(values) < len(m.params) && !m.params[len(values)].optional {
		return nil, fmt.Errorf("wrong number of parameters for %s", m.Usage())
	}
	converted := make([]To, len(values))
	for i, value := range values {
		var err error
		if converted[i], err = convert(m.params[i], value); err != nil {
			return nil, fmt.Errorf("%s: %s %w", m.Name, m.params[i].name, err)
		}
	}
	return converted, nil
}

// requestBody is NIP-86's.
type requestBody struct {
	Method string            `json:"method"`
	Params []json.RawMessage `json:"params"`
}

// EncodeCall returns the body of a request for a method, given its parameters as people write them.
func EncodeCall(name string, args ...string) ([]byte, error) {
	method, err := findMethod(name)
	if err != nil {
		return nil, err
	}
	params, err := convertParams(method, args, param.encode)
	if err != nil {
		return nil, err
	}
	return json.Marshal(requestBody{name, params})
}

// decodeCall returns the method that the body names, and its parameters in their one spelling.
func decodeCall(body []byte) (Method, []string, error) {
	var request requestBody
	if err := json.Unmarshal(body, &request); err != nil {
		return Method{}, nil, fmt.Errorf(`the body must be JSON of the form {"method":"...","params":[...]}: %w`, err)
	}
	method, err := findMethod(request.Method)
	if err != nil {
		return Method{}, nil, err
	}
	args, err := convertParams(method, request.Params, param.decode)
	return method, args, err
}
