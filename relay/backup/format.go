// Package backup owns the backup file: writing one from a running store,
// verifying it, and making a data folder of it.
//
// A file starts with a line of text that gives the version of this layout and the
// format of the data. The rest is Zstandard. It holds entries, each a tag and
// fields, where a field is its length as a varint and then its bytes:
//
//	'k' | key | value        every key of the store
//	'm' | name | content     every file of the modules folder
//	'e' | digest             last: SHA-256 of the line and of all before this field
//
// Derived keys are kept too. So a restored relay answers exactly as its original
// did, and an old backup is upgraded by the same steps as an old data folder.
package backup

import (
	"errors"

	"gamerelay/relay/wire"
)

const (
	layoutVersion = 1
	headerLine    = "gamerelay backup %d, data format %d\n"
	modulesFolder = "modules"

	keyTag    = 'k'
	moduleTag = 'm'
	endTag    = 'e'

	maxKeySize = 65000 // Badger's
	maxWindow  = 32 << 20
)

// ErrDamaged is wrapped by every failure to read a backup past its first line.
var ErrDamaged = errors.New("the backup is cut short or damaged")

// Contents counts what a backup holds.
type Contents struct{ Keys, Modules int }

func isModuleName(name string) bool {
	_, ok := wire.ParseID(name)
	return ok
}
