package mirror

import (
	"fmt"
	"strings"

	"gamerelay/relay/wire"
)

// encodeFilter returns the filter as JSON. Unlike go-nostr it keeps an empty list, which matches nothing.
func encodeFilter(f wire.Filter) string {
	var members []string
	members = appendList(members, "ids", `"%v"`, f.IDs)
	members = appendList(members, "authors", `"%v"`, f.Authors)
	members = appendList(members, "kinds", `%v`, f.Kinds)
	for _, tag := range f.Tags { // escaped already
		members = appendList(members, "#"+tag.Name, `"%v"`, tag.Values)
	}
	if f.Since > 0 {
		members = append(members, fmt.Sprintf(`"since":%d`, f.Since))
	}
	if f.Until < wire.MaxTime {
		members = append(members, fmt.Sprintf(`"until":%d`, f.Until))
	}
	if f.Limit != wire.NoLimit {
		members = append(members, fmt.Sprintf(`"limit":%d`, f.Limit))
	}
	return "{" + strings.Join(members, ",") + "}"
}

func appendList[T wire.ID | wire.Key | int | string](members []string, name, format string, list []T) []string {
	if list == nil {
		return members
	}
	values := make([]string, len(list))
	for i, value := range list {
		values[i] = fmt.Sprintf(format, value)
	}
	return append(members, `"`+name+`":[`+strings.Join(values, ",")+`]`)
}

func during(f wire.Filter, since, until int64) wire.Filter {
	f.Since, f.Until = since, until
	return f
}

func limited(f wire.Filter, limit int) wire.Filter {
	f.Limit = limit
	return f
}

func withIDs(ids ...wire.ID) wire.Filter {
	f := wire.Everything()
	f.IDs, f.Limit = ids, len(ids)
	return f
}
